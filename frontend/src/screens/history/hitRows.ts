import type { Hit } from "../../api/types";
import { formatCount } from "../../format";

/** A session's heading, one of its hits, or the way to those that were left out. */
export interface HitRow {
  kind: "session" | "hit" | "more";
  hit: Hit;
}

/** Groups hits by session. A session takes the place of its first hit. */
export function hitRows(hits: Hit[]) {
  const sessions = new Map<string, HitRow[]>();
  for (const hit of hits) {
    const rows = sessions.get(hit.sessionId) ?? [{ kind: "session", hit }];
    rows.push({ kind: "hit", hit });
    if (hit.moreInSession) rows.push({ kind: "more", hit });
    sessions.set(hit.sessionId, rows);
  }
  return [...sessions.values()].flat();
}

export function countHits(hits: Hit[]) {
  const titles = hits.filter((hit) => hit.inTitle).length;
  const messages = hits.length - titles;
  const counts = [messages > 0 && formatCount(messages, "message"), titles > 0 && formatCount(titles, "title")];
  const sessions = new Set(hits.map((hit) => hit.sessionId)).size;
  return `${counts.filter(Boolean).join(" and ")} in ${formatCount(sessions, "session")}`;
}
