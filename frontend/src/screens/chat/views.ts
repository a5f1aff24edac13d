// How each open chat was left on screen, so that switching back finds it the same.

import type { Place } from "./rows";

export interface View {
  /** Unset while the chat is scrolled to its end. */
  scrolled?: { first: Place; top: number };
  /** What the user has opened or closed, by row and then by part. */
  toggled: Map<string, Map<string, boolean>>;
}

const views = new Map<string, View>();

export function viewOf(sessionId: string) {
  const view: View = views.get(sessionId) ?? { toggled: new Map() };
  views.set(sessionId, view);
  return view;
}

export function setScrolled(sessionId: string, scrolled: View["scrolled"]) {
  viewOf(sessionId).scrolled = scrolled;
}

export function toggledIn(sessionId: string, rowId: string) {
  const { toggled } = viewOf(sessionId);
  const choices = toggled.get(rowId) ?? new Map<string, boolean>();
  toggled.set(rowId, choices);
  return choices;
}

export const dropView = (sessionId: string) => views.delete(sessionId);
