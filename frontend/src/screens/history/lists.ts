// History's two lists, sessions and hits, and what opens their rows.

import { queryOptions } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import { queryClient } from "../../api/queries";
import type { Scope } from "../../api/types";
import { navigate, useMemory } from "../../shell/memory";
import { hitRows, type HitRow } from "./hitRows";
import { findIn, useView, type Search } from "./view";

export const sessionsInPage = 100;
/** One long session must not crowd the others out. */
const perSession = 3;

/** The page that has the session at this index. */
export function sessionsQuery(scope: Scope, index: number) {
  const offset = index - (index % sessionsInPage);
  return queryOptions({
    queryKey: ["sessions", "page", scope, offset],
    queryFn: () => call("listSessions", { ...scope, offset, limit: sessionsInPage }),
    staleTime: Infinity,
    gcTime: 10_000,
  });
}

export function hitsQuery({ text, role, scope, order, limit }: Search) {
  const search = { ...scope, text, role: role || undefined, limit, perSession, byRelevance: order === "relevance" };
  return queryOptions({
    queryKey: ["sessions", "search", search],
    queryFn: () => call("search", search),
    gcTime: 30_000,
  });
}

export const openSession = (sessionId: string) => navigate({ screen: "history", sessionId });

export function openHit({ kind, hit: { sessionId, messageId } }: HitRow) {
  if (kind === "more") findIn(sessionId, useView.getState().text);
  else useView.setState({ find: undefined });
  navigate({ screen: "history", sessionId, messageId });
}

/** A list may have shrunk since its row was chosen. */
const rowAt = <Row>(rows: Row[], index: number) => rows[index] ?? rows.at(-1);

/** Opens the active row. Typing may be ahead of the list, so this waits for the rows of what is typed now. */
export async function openActive() {
  const view = useView.getState();
  const { route } = useMemory.getState();
  const isStillWanted = () => useView.getState() === view && useMemory.getState().route === route;
  const text = view.text.trim();
  if (text) {
    const { hits } = await queryClient.query({ ...hitsQuery({ ...view, text }), staleTime: "static" });
    const row = rowAt(hitRows(hits), view.active);
    if (row && isStillWanted()) openHit(row);
  } else {
    const sessions = await queryClient.query({ ...sessionsQuery(view.scope, view.active), staleTime: "static" });
    const session = rowAt(sessions, view.active % sessionsInPage);
    if (session && isStillWanted()) openSession(session.id);
  }
}
