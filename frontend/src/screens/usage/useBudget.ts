import { useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";

/** It is null if none is set. Adding up a month takes time, so it does not follow every import. */
export const useBudget = (...refreshWith: unknown[]) =>
  useQuery({
    queryKey: ["saved", "budget", ...refreshWith],
    queryFn: () => call("budget", null),
    placeholderData: (earlier) => earlier,
    staleTime: 60_000,
    refetchInterval: (query) => (query.state.data ? 60_000 : false),
  }).data;
