import type { UsageRow } from "../../api/types";
import { formatSpent, formatTokens, tokensOf } from "../../format";
import { costNote } from "./costNote";

interface Props {
  rows: UsageRow[];
  nameOf: (row: UsageRow) => string;
  onPick: (row: UsageRow) => void;
  /** What the bars show. By default, tokens. */
  measure?: (row: UsageRow) => number;
}

/** Lists rows, the largest first, each with a bar. */
export function Shares({ rows, nameOf, onPick, measure = tokensOf }: Props) {
  const most = rows[0] ? measure(rows[0]) : 0;
  return (
    <ul className="min-h-0 overflow-y-auto">
      {rows.map((row) => (
        <li key={row.key}>
          <button
            type="button"
            title={row.key}
            className="block w-full rounded-md px-2 py-1.5 text-left tabular-nums hover:bg-hover"
            onClick={() => onPick(row)}
          >
            <span className="flex gap-2">
              <span className="min-w-0 flex-1 truncate">{nameOf(row) || "Unknown"}</span>
              <span className="text-muted">{formatTokens(tokensOf(row))}</span>
              <span className="min-w-16 text-right" title={costNote(row)}>
                {row.costUsd === null && row.unpricedTokens > 0 ? "unpriced" : formatSpent(row)}
              </span>
            </span>
            <span
              className="mt-1 block h-1 rounded-full bg-accent/50"
              style={{ width: `${(100 * measure(row)) / (most || 1)}%` }}
            />
          </button>
        </li>
      ))}
    </ul>
  );
}
