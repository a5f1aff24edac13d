import { keepPreviousData, QueryClient, queryOptions, useQuery } from "@tanstack/react-query";
import { call } from "./bridge";

// Calls are local: they work offline, and one that failed would fail again.
export const queryClient = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
});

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
  void queryClient.invalidateQueries({ queryKey: ["liveRuns"] });
}

/** The doctor's report on a runtime. Go probes again only if something has changed. */
export const reportQuery = (id: string) =>
  queryOptions({ queryKey: ["report", id], queryFn: () => call("examine", { id }), staleTime: 5000 });

export async function examineAgain(id: string, { deep = false } = {}) {
  queryClient.setQueryData(reportQuery(id).queryKey, await call("examine", { id, deep, fresh: true }));
}
