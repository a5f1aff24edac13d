import { FileDiff, GitMerge, TriangleAlert } from "lucide-react";
import type { ComparisonEntry } from "../../api/types";
import { Button } from "../../components/Button";
import { formatCount, visible } from "../../format";
import { Counts } from "../changes/Counts";
import { EntryName, Result } from "./Result";
import { costOf, formatDuration, hasPassed } from "./words";

interface Props {
  entries: ComparisonEntry[];
  /** The number of the entry whose diff is open. */
  diffOf?: number;
  busy: boolean;
  onDiff: (entry: ComparisonEntry) => void;
  onPick: (entry: ComparisonEntry) => void;
  onRestore: (entry: ComparisonEntry) => void;
}

/** A comparison's one table. */
export function Results({ entries, ...actions }: Props) {
  return (
    <table aria-label="Results" className="mt-1 w-full text-left tabular-nums xl:table-fixed">
      <thead className="text-xs text-muted">
        <tr className="*:py-1 *:pr-3 *:font-normal xl:*:pr-6">
          <th className="max-xl:w-[30%]">Agent</th>
          <th className="xl:w-1/4">Result</th>
          <th className="text-right xl:w-28">Time</th>
          <th className="text-right xl:w-28">Cost</th>
          <th className="pl-2.5 xl:w-52">Diff</th>
          <th className="xl:w-18">
            <span className="sr-only">Action</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {entries.map((entry) => (
          <Row key={entry.number} entry={entry} {...actions} />
        ))}
      </tbody>
    </table>
  );
}

type RowProps = Omit<Props, "entries"> & { entry: ComparisonEntry };

function Row({ entry, diffOf, onDiff, ...actions }: RowProps) {
  const { filesChanged, linesAdded, linesRemoved, testsChanged, testsAdded } = entry;
  const hasFigures = entry.runs > 0 && (entry.durationMs > 0 || entry.status === "completed");
  return (
    <tr className="h-9 border-t *:pr-3 *:last:pr-0 xl:*:not-last:pr-6">
      <th scope="row" className="max-w-0">
        <EntryName entry={entry} />
      </th>
      <td>
        <span className="flex flex-wrap items-center gap-x-3">
          <Result entry={entry} />
          {testsChanged.length > 0 && (
            <span
              title={visible(testsChanged.join("\n"))}
              className="flex items-center gap-1 text-xs whitespace-nowrap text-warn"
            >
              <TriangleAlert /> Changed tests
            </span>
          )}
          {entry.continued && (
            <span
              title="Its session has had another turn since, which the check has not judged."
              className="text-xs text-warn"
            >
              Continued
            </span>
          )}
          {testsChanged.length === 0 && testsAdded.length > 0 && (
            <span title={visible(testsAdded.join("\n"))} className="text-xs text-muted">
              Added tests
            </span>
          )}
        </span>
      </td>
      <td className="text-right whitespace-nowrap">{hasFigures && formatDuration(entry.durationMs)}</td>
      <td className="text-right">{hasFigures && costOf(entry)}</td>
      <td>
        {filesChanged.length > 0 ? (
          <Button
            look="quiet"
            title="Show the diff"
            aria-pressed={diffOf === entry.number}
            className="aria-pressed:bg-selected"
            onClick={() => onDiff(entry)}
          >
            <FileDiff className="max-lg:hidden" /> {formatCount(filesChanged.length, "file")}
            <Counts added={linesAdded} removed={linesRemoved} />
          </Button>
        ) : (
          hasFigures && <span className="pl-2.5 text-muted">None</span>
        )}
      </td>
      <td className="text-right">
        <Action entry={entry} {...actions} />
      </td>
    </tr>
  );
}

function Action({ entry, busy, onPick, onRestore }: Omit<RowProps, "onDiff">) {
  if (entry.picked) {
    return (
      <span className="inline-flex items-center gap-1.5 font-medium text-good">
        <GitMerge /> Merged
      </span>
    );
  }
  if (entry.putAway) {
    return (
      <Button
        look="quiet"
        aria-label={`Restore entry ${entry.number}`}
        disabled={busy}
        onClick={() => onRestore(entry)}
      >
        Restore
      </Button>
    );
  }
  if (entry.status === "running" || entry.filesChanged.length === 0 || !entry.path) return null;
  const isClean = hasPassed(entry) && entry.testsChanged.length === 0 && !entry.continued;
  return (
    <Button
      look={isClean ? "primary" : "plain"}
      aria-label={`Pick entry ${entry.number}`}
      disabled={busy}
      onClick={() => onPick(entry)}
    >
      Pick
    </Button>
  );
}
