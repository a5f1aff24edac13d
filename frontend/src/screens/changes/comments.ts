// The comments that have not been sent. Each keystroke is remembered, so none is lost.

import { call } from "../../api/bridge";
import type { LineComment } from "../../api/types";
import { remember, useMemory } from "../../shell/memory";
import { openChat } from "../chat/chats";
import { showEnd } from "../chat/focus";
import { continueIn } from "../chat/settings";

export interface DraftComment extends LineComment {
  id: string;
  /** The version of the file's change whose lines it counts. */
  version: string;
  /** Its text box is shown. */
  open: boolean;
}

const noComments: DraftComment[] = [];

export const useComments = (sessionId: string) => useMemory((memory) => memory[`comments.${sessionId}`] ?? noComments);

export const commentsOf = (sessionId: string) => useMemory.getState()[`comments.${sessionId}`] ?? noComments;

export const hasText = ({ text }: DraftComment) => /\S/.test(text);

function setComments(sessionId: string, comments: DraftComment[]) {
  remember(`comments.${sessionId}`, comments.length > 0 ? comments : undefined);
}

/** The comment whose text box takes the focus when it is next drawn. Scrolling back to it must not. */
let wantsFocus = "";

export function takeFocus(id: string) {
  const isWanted = wantsFocus === id;
  if (isWanted) wantsFocus = "";
  return isWanted;
}

/** Opens a comment, in the place of any that was left empty. */
export function startComment(sessionId: string, comment: Omit<DraftComment, "id" | "open">, replaces?: string) {
  wantsFocus = `${Date.now()}.${commentsOf(sessionId).length}`;
  const kept = commentsOf(sessionId).filter((other) => hasText(other) && other.id !== replaces);
  setComments(sessionId, [...kept, { ...comment, id: wantsFocus, open: true }]);
}

export function changeComment(sessionId: string, id: string, change: Partial<DraftComment>) {
  if (change.open) wantsFocus = id;
  const changed = commentsOf(sessionId).map((comment) => (comment.id === id ? { ...comment, ...change } : comment));
  setComments(sessionId, changed);
}

export function removeComments(sessionId: string, ids: string[]) {
  const kept = commentsOf(sessionId).filter(({ id }) => !ids.includes(id));
  setComments(sessionId, kept);
}

/** Sends all comments as one message. They stay unless Go has taken it. */
export async function sendComments(sessionId: string) {
  const all = commentsOf(sessionId);
  const text = await call("commentsMessage", all.filter(hasText));
  const { settings } = await openChat(sessionId);
  showEnd();
  const sentTo = await call("send", { sessionId, settings, text });
  if (!sentTo) return false;
  const ids = all.map(({ id }) => id);
  removeComments(sessionId, ids);
  continueIn(sentTo, sessionId);
  return true;
}
