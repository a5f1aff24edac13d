import { keepPreviousData, QueryClient, useQuery } from "@tanstack/react-query";
import { call } from "./bridge";

// Calls are local: they work offline, and one that failed would fail again.
export const queryClient = new QueryClient({ defaultOptions: { queries: { retry: false, networkMode: "always" } } });

/** The latest sessions. Runs of other Paddocks push no updates, so they are polled. */
export function useSessions(limit: number) {
  return useQuery({
    queryKey: ["sessions", limit],
    queryFn: () => call("sessions", limit),
    placeholderData: keepPreviousData,
    refetchInterval: (query) => (query.state.data?.some((session) => session.status === "running") ? 2000 : false),
  });
}

export function refreshSessions() {
  void queryClient.invalidateQueries({ queryKey: ["sessions"] });
}
