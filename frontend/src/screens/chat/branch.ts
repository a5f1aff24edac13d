// Retrying, editing, rewinding and forking. Each starts a new session that keeps the turns before
// some turn, and leaves the session that it came from as it is.

import { call } from "../../api/bridge";
import type { UserInput } from "../../api/types";
import { remember, useMemory } from "../../shell/memory";
import type { Message } from "../../thread/fold";
import { useChats } from "./chats";
import { setImages, setText } from "./draft";
import { focusMessageBox } from "./focus";
import { continueIn } from "./settings";

/** Where the next message will branch off. */
export interface Branch {
  /** A rewind is an edit for which the files have been taken back. */
  kind: "edit" | "rewind" | "fork";
  /** The first run that is left out. It is empty if none is. */
  runId: string;
}

export const useBranch = (sessionId = "") => useMemory((memory) => memory[`branch.${sessionId}`]);

/** A branch has a draft of its own, so that the chat's draft survives it. */
export const branchDraftKey = (sessionId: string) => `branch.${sessionId}`;

const messagesOf = (sessionId: string) => useChats.getState().open[sessionId]?.messages ?? [];

/** Returns the turn of a message, and what the user had said in it by then. */
export function turnUpTo(messages: readonly Message[], index: number) {
  const runId = messages[index]?.runId ?? "";
  const start = messages.findIndex((message) => message.runId === runId);
  const prompts = messages.slice(start, index + 1).filter((message) => message.role === "user");
  const input = {
    text: prompts.map(({ text }) => text).join("\n\n"),
    images: prompts.flatMap(({ images }) => images),
  };
  return { runId, input };
}

/** Returns the turn of a message and all later ones, oldest first. */
export function turnsFrom(sessionId: string, index: number) {
  const later = messagesOf(sessionId).slice(index);
  return [...new Set(later.map(({ runId }) => runId))];
}

function begin(sessionId: string, branch: Branch | undefined, { text, images = [] }: UserInput) {
  setText(branchDraftKey(sessionId), text);
  setImages(branchDraftKey(sessionId), images);
  remember(`branch.${sessionId}`, branch);
  focusMessageBox();
}

export function startEdit(sessionId: string, index: number, kind: Branch["kind"] = "edit") {
  const { runId, input } = turnUpTo(messagesOf(sessionId), index);
  begin(sessionId, { kind, runId }, input);
}

/** Takes the index of a turn's last message. */
export function startFork(sessionId: string, index: number) {
  const runId = messagesOf(sessionId)[index + 1]?.runId ?? "";
  begin(sessionId, { kind: "fork", runId }, { text: "" });
}

export const endBranch = (sessionId: string) => begin(sessionId, undefined, { text: "" });

/** Sends a turn's prompt again, with the settings that the pickers show. */
export async function retry(sessionId: string, index: number) {
  const chat = useChats.getState().open[sessionId];
  if (!chat) return;
  const { runId, input } = turnUpTo(chat.messages, index);
  const id = await call("forkChat", { sessionId, runId, settings: chat.settings, ...input });
  if (id) continueIn(id, sessionId);
}
