// A comparison's owner is another process, which writes to the store. So one that runs is polled.

import { useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import { queryClient } from "../../api/queries";

export const useComparison = (id: string) =>
  useQuery({
    queryKey: ["comparisons", "one", id],
    queryFn: () => call("comparison", id),
    refetchInterval: ({ state }) => (state.data?.status === "running" ? 500 : false),
  });

export const useComparisons = () =>
  useQuery({
    queryKey: ["comparisons", "list"],
    queryFn: () => call("comparisons", null),
    refetchInterval: ({ state }) => (state.data?.some(({ status }) => status === "running") ? 2000 : false),
  });

/** It is read again whenever the number of ended comparisons changes. */
export function useScoreboard(dir: string) {
  const ended = useComparisons().data?.filter(({ status }) => status !== "running").length;
  return useQuery({
    queryKey: ["comparisons", "scoreboard", dir, ended],
    queryFn: () => call("scoreboard", dir),
    enabled: dir !== "" && ended !== undefined,
  });
}

export const refreshComparisons = () => queryClient.invalidateQueries({ queryKey: ["comparisons"] });
