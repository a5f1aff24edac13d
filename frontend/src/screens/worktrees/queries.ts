import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { call } from "../../api/bridge";
import { queryClient } from "../../api/queries";
import type { Worktree, WorktreeRef } from "../../api/types";
import { formatCount } from "../../format";
import { useMachine } from "../../shell/machine";
import { useChats } from "../chat/chats";

export const refreshWorktrees = () => queryClient.invalidateQueries({ queryKey: ["worktrees"] });

/** Says whether a folder is in a repository or a worktree. It looks again whenever a run starts or ends. */
export function useCheckout(dir: string, running = false) {
  const machine = useMachine();
  const { data } = useQuery({
    queryKey: ["worktrees", "checkout", dir, machine],
    queryFn: () => call("checkout", dir, machine),
    enabled: !!dir,
  });
  useEffect(() => () => void queryClient.invalidateQueries({ queryKey: ["worktrees", "checkout"] }), [running]);
  return data;
}

/** Returns the other sessions that have a run in the folder's checkout. */
export function useNeighbours(dir: string, sessionId = "") {
  const machine = useMachine();
  const running = useChats(({ states }) =>
    Object.entries(states)
      .flatMap(([id, { state }]) => (state.running && id !== sessionId ? `${id}:${state.mode ?? ""}` : []))
      .join(),
  );
  const { data } = useQuery({
    queryKey: ["worktrees", "neighbours", dir, sessionId, running, machine],
    queryFn: () => call("neighbours", { dir, sessionId }, machine),
    enabled: !!dir && !!running,
    // A session counts as running a moment before its run is stored.
    refetchInterval: 2000,
    gcTime: 0,
  });
  return data ?? [];
}

export const refOf = ({ path, id }: Worktree): WorktreeRef => ({ dir: path, name: id });

export function factsOf({ removedAt, deletedOutside, running, dirty, commits }: Worktree) {
  const facts = [
    deletedOutside && "deleted outside Paddock",
    running && "running",
    dirty && "uncommitted changes",
    commits > 0 && formatCount(commits, "unmerged commit"),
  ];
  return facts.filter(Boolean).join(", ") || (removedAt ? "" : "nothing to merge");
}
