import type { UsageRow } from "../../api/types";

export interface Series {
  name: string;
  /** A variable of tokens.css. */
  colour: string;
  of: (row: UsageRow) => number;
  format: (row: UsageRow) => string;
}

export const tickLook = { fill: "var(--color-muted)", fontSize: 11 };

/** A chart's tooltip. */
export function Tip({ title, row, series }: { title: string; row?: UsageRow; series: Series[] }) {
  return (
    <div
      role="status"
      className="space-y-0.5 rounded-lg border bg-raised px-2.5 py-2 text-xs whitespace-nowrap shadow-float"
    >
      <p className="font-medium">{title}</p>
      {!row && <p className="text-muted">No usage</p>}
      {row &&
        series.map(({ name, colour, format }) => (
          <p key={name} className="flex items-center gap-1.5">
            <Swatch colour={colour} />
            <span className="flex-1 pr-3 text-muted">{name}</span>
            <span className="tabular-nums">{format(row)}</span>
          </p>
        ))}
    </div>
  );
}

export function Swatch({ colour }: { colour: string }) {
  return <span className="size-2 rounded-xs" style={{ background: colour }} />;
}
