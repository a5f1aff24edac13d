import { useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import { Spinner } from "../../components/states";
import { useRuntimeName } from "../../shell/startup";

/** Shows a long import, or why it failed. */
export function SyncStatus() {
  const runtimeName = useRuntimeName();
  const { progress, problem } = useQuery({ queryKey: ["sync"], queryFn: () => call("syncState", null) }).data ?? {};
  if (problem) {
    return (
      <p role="alert" title={problem} className="max-w-md truncate text-xs text-bad">
        {problem}
      </p>
    );
  }
  if (!progress) return null;
  const { runtime, done, total, waiting } = progress;
  const work = runtime ? `Reading ${runtimeName(runtime)}` : "Indexing";
  return (
    <p role="status" className="flex items-center gap-2 text-xs text-muted tabular-nums">
      <Spinner label="Importing" />
      {waiting ? "Another Paddock is importing" : `${work}: ${Math.floor((100 * done) / total)}%`}
    </p>
  );
}
