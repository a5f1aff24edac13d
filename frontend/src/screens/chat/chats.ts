// The window's copy of its chats. Go holds the truth: a chat is a snapshot, plus
// the updates with a higher sequence number.

import { create } from "zustand";
import { call } from "../../api/bridge";
import { queryClient } from "../../api/queries";
import type { ChatSettings, ChatState, ChatUpdate, Session } from "../../api/types";
import { fold, type Message } from "../../thread/fold";
import { foldProgress, noProgress, type Progress } from "../../thread/progress";
import { dropView } from "./views";

export interface OpenChat {
  session: Session;
  settings: ChatSettings;
  messages: Message[];
  progress: Progress;
  /** The session that took over at a usage limit. */
  handedTo?: string;
  seq: number;
  /** When its snapshot or its last update came. */
  heardAt: number;
}

interface Chats {
  /** The state of every chat, for the sidebar. */
  states: Record<string, { state: ChatState; seq: number }>;
  /** The chats that were shown last. They are kept up to date, so switching to one needs no call. */
  open: Record<string, OpenChat>;
}

export const useChats = create<Chats>(() => ({ states: {}, open: {} }));

export const mostOpen = 8;

const idle: ChatState = { running: false, pending: [], queue: [] };

export const useChatState = (id = "") => useChats((chats) => chats.states[id]?.state ?? idle);

/** The ids of the open chats, the latest last. */
let recent: string[] = [];

/** For each snapshot that is being read, the updates that have come meanwhile. */
const loading = new Map<string, ChatUpdate[]>();

/** Updates that wait to be drawn, and the timer that applies them. */
let waiting: ChatUpdate[] = [];
let timer: ReturnType<typeof setTimeout> | undefined;

/** After a frame, the page is left free for keystrokes for this many milliseconds. */
const rest = 30;

/** A hidden window has no frames, and applies its updates this often. */
const restWhileHidden = 1000;

/**
 * Takes updates from Go. A state shows at once. Events gather until the page has drawn
 * the last ones and rested, so that a slow page draws less often and never falls behind.
 */
export function receive(updates: ChatUpdate[]) {
  const isScheduled = waiting.length > 0;
  waiting = waiting.concat(updates);
  if (updates.some((update) => !update.event)) flush();
  else if (!isScheduled) {
    flushAfter(restWhileHidden);
    requestAnimationFrame(() => flushAfter(rest));
  }
}

function flushAfter(milliseconds: number) {
  clearTimeout(timer);
  timer = setTimeout(() => (keyDrawn ? void keyDrawn.then(flush) : flush()), milliseconds);
}

/** It is set from a keystroke until the frame that shows it. */
let keyDrawn: Promise<void> | undefined;

/** Keeps streaming text out of a keystroke's frame, which is then drawn sooner. */
export function drawKeyFirst() {
  keyDrawn ??= new Promise<void>((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, restWhileHidden); // The key may have hidden the window.
  }).then(() => {
    keyDrawn = undefined;
  });
}

function flush() {
  const updates = waiting;
  if (updates.length === 0) return;
  waiting = [];
  for (const update of updates) loading.get(update.sessionId)?.push(update);
  useChats.setState(({ states, open }) => ({
    states: updates.reduce(withState, states),
    open: Object.fromEntries(Object.entries(open).map(([id, chat]) => [id, advance(chat, updates)])),
  }));
  for (const { sessionId, reset, event } of updates) {
    if (reset && recent.includes(sessionId)) void loadChat(sessionId);
    if (event?.type === "quota") setTimeout(refreshQuota, 300); // It is stored a moment after it is sent.
  }
}

const refreshQuota = () => void queryClient.invalidateQueries({ queryKey: ["quota"] });

function withState(states: Chats["states"], { sessionId, seq, state }: ChatUpdate) {
  const known = states[sessionId];
  if (!state || (known && seq < known.seq)) return states;
  return { ...states, [sessionId]: { state, seq } };
}

function advance(chat: OpenChat, updates: ChatUpdate[]): OpenChat {
  const news = updates.filter(({ sessionId, seq }) => sessionId === chat.session.id && seq > chat.seq);
  const last = news.at(-1);
  if (!last) return chat;
  const events = news.flatMap((update) => update.event ?? []);
  return {
    session: chat.session,
    settings: news.findLast((update) => update.settings)?.settings ?? chat.settings,
    messages: events.length > 0 ? fold(chat.messages, events) : chat.messages,
    progress: foldProgress(chat.progress, events),
    handedTo: news.findLast((update) => update.handedTo)?.handedTo ?? chat.handedTo,
    seq: last.seq,
    heardAt: Date.now(),
  };
}

/** Makes this the latest of the open chats, and reads it unless it is one of them already. */
export async function openChat(id: string) {
  recent = [...recent.filter((other) => other !== id), id];
  for (const oldest of recent.slice(0, -mostOpen)) closeChat(oldest);
  return useChats.getState().open[id] ?? loadChat(id);
}

/** Takes a new snapshot. Of several at once, the one that was asked for last is kept. */
export async function loadChat(id: string) {
  const missed: ChatUpdate[] = [];
  loading.set(id, missed);
  try {
    const { session, settings, events, state, seq } = await call("openChat", id);
    const messages = fold([], events);
    const progress = foldProgress(noProgress, events);
    const handedTo = useChats.getState().open[id]?.handedTo;
    const chat = advance({ session, settings, messages, progress, handedTo, seq, heardAt: Date.now() }, missed);
    if (loading.get(id) === missed) {
      useChats.setState(({ states, open }) => ({
        states: withState(states, { sessionId: id, seq, state }),
        open: { ...open, [id]: chat },
      }));
    }
    return chat;
  } finally {
    if (loading.get(id) === missed) loading.delete(id);
  }
}

/** Drops a chat's messages. Go then sends only its states. */
export function closeChat(id: string) {
  recent = recent.filter((other) => other !== id);
  loading.delete(id);
  dropView(id);
  useChats.setState(({ open }) => ({ open: Object.fromEntries(Object.entries(open).filter(([key]) => key !== id)) }));
  void call("forgetChat", id);
}

export function changeChat(id: string, change: Partial<OpenChat>) {
  useChats.setState(({ open }) => {
    const chat = open[id];
    return chat ? { open: { ...open, [id]: { ...chat, ...change } } } : {};
  });
}
