import { useQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { call } from "../../api/bridge";
import { Empty, Spinner } from "../../components/states";
import { useRuntimeName } from "../../shell/startup";

const useSyncState = () => useQuery({ queryKey: ["sync"], queryFn: () => call("syncState", null) }).data;

/** Also holds before the first import has reported anything. */
export function useIsImporting() {
  const state = useSyncState();
  return state?.version === 0 || !!state?.progress;
}

/** Stands in for a screen that would wrongly say that there is nothing. */
export function Importing() {
  return (
    <Empty icon={History} title="Reading your agents’ sessions">
      The newest appear first.
    </Empty>
  );
}

/** Shows a long import, or why it failed. */
export function SyncStatus() {
  const runtimeName = useRuntimeName();
  const { progress, problem } = useSyncState() ?? {};
  if (problem) {
    return (
      <p role="alert" title={problem} className="max-w-md truncate text-xs text-bad">
        {problem}
      </p>
    );
  }
  if (!progress) return null;
  const { runtime, machine, done, total, waiting } = progress;
  const source = runtime ? runtimeName(runtime) : machine;
  const work = source ? `Reading ${source}` : "Indexing";
  return (
    <p role="status" className="flex items-center gap-2 text-xs text-muted tabular-nums">
      <Spinner label="Importing" />
      {waiting ? "Another Paddock is importing" : `${work}: ${Math.floor((100 * done) / total)}%`}
    </p>
  );
}
