// Which changes are shown, and what the user has marked in them. It is small, since every chat loads it.

import { queryOptions, useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import { queryClient } from "../../api/queries";
import { remember, useMemory } from "../../shell/memory";

/** What a session's panel shows, while it is open. */
export const useShownScope = (sessionId: string) => useMemory((memory) => memory[`changes.${sessionId}`]);

/** In a fork, an inherited turn belongs to another session. */
export const sessionOfRun = (runId: string) => runId.slice(0, Math.max(0, runId.lastIndexOf(":run")));

export const showChanges = (sessionId: string, runId?: string) =>
  remember(`changes.${sessionId}`, { sessionId, runId });

export const hideChanges = (sessionId: string) => remember(`changes.${sessionId}`, undefined);

const turnsQuery = (sessionId: string) =>
  queryOptions({ queryKey: ["changes", "turns", sessionId], queryFn: () => call("changedTurns", sessionId) });

/** What each turn of a session changed, and whether there is an undo to take back. */
export const useTurns = (sessionId: string) =>
  useQuery({ ...turnsQuery(sessionId), enabled: sessionId !== "", staleTime: 2000 });

/** Reports whether any of the turns has changes that are not undone. */
export async function anyChangedFiles(runIds: string[]) {
  const sessions = [...new Set(runIds.map(sessionOfRun))].filter(Boolean);
  // A fork outlives its parent.
  const all = await Promise.allSettled(sessions.map((id) => queryClient.query(turnsQuery(id))));
  return all
    .flatMap((result) => (result.status === "fulfilled" ? result.value.turns : []))
    .some(({ runId, files, undone }) => runIds.includes(runId) && files > 0 && !undone);
}

/** Follows a run, an undo or a revert. */
export const refreshChanges = () => queryClient.invalidateQueries({ queryKey: ["changes"] });

const noneViewed: string[] = [];

/** A mark names a version of a file's change, so it lapses when the file changes again. */
export const useViewed = (sessionId: string) => useMemory((memory) => memory[`viewed.${sessionId}`] ?? noneViewed);

export function setViewed(sessionId: string, version: string, isViewed: boolean) {
  const others = (useMemory.getState()[`viewed.${sessionId}`] ?? []).filter((other) => other !== version);
  remember(`viewed.${sessionId}`, isViewed ? [...others, version] : others);
}
