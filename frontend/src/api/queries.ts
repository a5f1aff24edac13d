import { keepPreviousData, QueryClient, queryOptions, useQuery } from "@tanstack/react-query";
import { useMachine } from "../shell/machine";
import { call } from "./bridge";
import type { Check, Report } from "./types";

// Calls are local: they work offline, and one that failed would fail again.
export const queryClient = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
});

// An invalidation restarts a fetch only where its query has data and is on screen, and
// setQueryData never does. Such a fetch may have read what has changed since, so it is repeated when it ends.
const outdated = new WeakSet<object>();
queryClient.getQueryCache().subscribe((event) => {
  if (event.type !== "updated") return;
  const { action, query } = event;
  const isFetching = query.state.fetchStatus === "fetching";
  const isRestarted = query.state.data !== undefined && query.isActive();
  const hasChanged = action.type === "invalidate" ? !isRestarted : action.type === "success" && action.manual;
  if (isFetching && hasChanged) outdated.add(query);
  if (!isFetching && outdated.delete(query)) {
    setTimeout(() => void queryClient.invalidateQueries({ predicate: (other) => other === query }));
  }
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

let refreshing = Promise.resolve();
let queued = false;

/** Follows an import. However fast those come, one refresh ends before the next begins. */
export function refreshHistory() {
  if (queued) return;
  queued = true;
  refreshing = refreshing.then(async () => {
    queued = false;
    await Promise.all(["sessions", "usage"].map((key) => queryClient.invalidateQueries({ queryKey: [key] })));
    await new Promise((resolve) => setTimeout(resolve, 500));
  });
}

let gathering: Promise<void> | undefined;

/** Results that come within a moment of each other are passed on together, so that they are drawn once. */
async function together<Result>(pending: Promise<Result>) {
  const result = await pending;
  await (gathering ??= new Promise((resolve) => setTimeout(resolve, 60)));
  gathering = undefined;
  return result;
}

/** The doctor's report on a runtime. Go probes again only if something has changed. */
export const reportQuery = (id: string, agent = "", account = "", machine = "") =>
  queryOptions({
    queryKey: ["report", id, agent, account, machine],
    queryFn: () => together(call("examine", { id, agent, account }, machine)),
    staleTime: 5000,
  });

/** A turn that gets an answer ends a rejection. */
export const isRejected = ({ reason }: Check) => reason === "auth-rejected";

export const asksForSync = ({ action }: Check) => action === "sync";

/** Makes the reports again that have a problem which may be over. */
export function refreshReports(mayBeOver: (check: Check) => boolean) {
  void queryClient.invalidateQueries({
    queryKey: ["report"],
    predicate: ({ state }) => !!(state.data as Report | undefined)?.checks.some(mayBeOver),
  });
}

export async function examineAgain(id: string, { deep = false, account = "", machine = "" } = {}) {
  const report = await call("examine", { id, account, deep, fresh: true }, machine);
  queryClient.setQueryData(reportQuery(id, "", account, machine).queryKey, report);
  return report;
}

export const filesQuery = (dir: string, query: string, machine = "") =>
  queryOptions({
    queryKey: ["files", dir, query, machine],
    queryFn: () => call("searchFiles", { dir, query }, machine),
    gcTime: 0,
  });

export const useAgents = () => useQuery({ queryKey: ["saved", "agents"], queryFn: () => call("agents", null) });

export function useAccounts() {
  const machine = useMachine();
  return useQuery({ queryKey: ["saved", "accounts", machine], queryFn: () => call("accounts", null, machine) });
}

export const useProjects = () => useQuery({ queryKey: ["saved", "projects"], queryFn: () => call("projects", null) });

export const useTransforms = () =>
  useQuery({ queryKey: ["saved", "transforms"], queryFn: () => call("transforms", null) });

export function useApis() {
  const machine = useMachine();
  return useQuery({ queryKey: ["saved", "apis", machine], queryFn: () => call("savedAPIs", null, machine) });
}

/** Follows a change to a key, an agent or a project, any of which may change who pays. */
export function refreshSaved() {
  void queryClient.invalidateQueries({ queryKey: ["saved"] });
  void queryClient.invalidateQueries({ queryKey: ["report"] });
}
