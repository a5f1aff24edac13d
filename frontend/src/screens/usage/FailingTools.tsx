import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { call, messageOf } from "../../api/bridge";
import type { Scope } from "../../api/types";
import { Loading } from "../../components/states";
import { formatCount } from "../../format";
import { useIsImporting } from "../history/SyncStatus";

/** Counting unpacks the transcripts, so it waits for a long import and does not follow each small one. */
export function FailingTools({ scope }: { scope: Scope }) {
  const importing = useIsImporting();
  const { data, error } = useQuery({
    queryKey: ["toolUses", scope],
    queryFn: () => call("toolUses", scope),
    placeholderData: keepPreviousData,
    enabled: !importing,
    refetchOnWindowFocus: false,
  });
  if (error) return <p className="p-2 text-bad">{messageOf(error)}</p>;
  if (!data) return <Loading rows={3} />;
  const failing = data.filter(({ failures }) => failures > 0).slice(0, 10);
  if (failing.length === 0) return <p className="p-2 text-muted">No tool call failed in this time.</p>;
  const most = failing[0]?.failures ?? 1;
  return (
    <ul tabIndex={0} className="min-h-0 overflow-y-auto">
      {failing.map(({ tool, calls, failures }) => (
        <li key={tool} className="px-2 py-1.5 tabular-nums">
          <span className="flex gap-2">
            <span className="min-w-0 flex-1 truncate" title={tool}>
              {tool || "Unknown"}
            </span>
            <span className="text-muted">
              {failures.toLocaleString("en")} of {formatCount(calls, "call")}
            </span>
            <span className="min-w-12 text-right">{((100 * failures) / calls).toFixed(1)}%</span>
          </span>
          <span className="mt-1 block h-1 rounded-full bg-bad/50" style={{ width: `${(100 * failures) / most}%` }} />
        </li>
      ))}
    </ul>
  );
}
