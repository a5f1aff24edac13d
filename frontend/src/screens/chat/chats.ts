// The window's copy of its chats. Go holds the truth: a chat is a snapshot, plus
// the updates with a higher sequence number.

import { create } from "zustand";
import { call } from "../../api/bridge";
import type { ChatSettings, ChatState, ChatUpdate, Session } from "../../api/types";
import { fold, type Message } from "../../thread/fold";

export interface OpenChat {
  session: Session;
  settings: ChatSettings;
  messages: Message[];
  seq: number;
}

interface Chats {
  /** The state of every chat, for the sidebar. */
  states: Record<string, { state: ChatState; seq: number }>;
  /** Only the chat on screen has its messages here. */
  open?: OpenChat;
}

export const useChats = create<Chats>(() => ({ states: {} }));

const idle: ChatState = { running: false, pending: [], queue: [] };

export const useChatState = (id = "") => useChats((chats) => chats.states[id]?.state ?? idle);

/** The snapshot that is on its way, and the updates that have come meanwhile. */
let loading: { id: string; missed: ChatUpdate[] } | undefined;

export function receive(updates: ChatUpdate[]) {
  loading?.missed.push(...updates.filter((update) => update.sessionId === loading?.id));
  useChats.setState(({ states, open }) => {
    for (const { sessionId, seq, state } of updates) {
      if (state && seq > (states[sessionId]?.seq ?? -1)) states = { ...states, [sessionId]: { state, seq } };
    }
    return { states, open: open && advance(open, updates) };
  });
}

function advance(chat: OpenChat, updates: ChatUpdate[]): OpenChat {
  const news = updates.filter(({ sessionId, seq }) => sessionId === chat.session.id && seq > chat.seq);
  const events = news.flatMap((update) => update.event ?? []);
  if (events.length === 0) return chat;
  return { ...chat, messages: fold(chat.messages, events), seq: news.at(-1)?.seq ?? chat.seq };
}

/** Makes this the open chat, unless another is asked for before it arrives. */
export async function openChat(id: string) {
  const request = { id, missed: [] };
  loading = request;
  try {
    const { session, settings, events, state, seq } = await call("openChat", id);
    if (loading === request) {
      useChats.setState({ open: advance({ session, settings, seq, messages: fold([], events) }, request.missed) });
      receive([{ sessionId: id, seq, state }]);
    }
    return session;
  } finally {
    if (loading === request) loading = undefined;
  }
}
