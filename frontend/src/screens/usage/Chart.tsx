import { useState } from "react";
import type { UsageRow } from "../../api/types";
import { dayName, type Day } from "./days";

export interface Series {
  name: string;
  colour: string;
  of: (row: UsageRow) => number;
}

interface Props {
  title: string;
  days: Day[];
  series: Series[];
  /** Words a day's figure. */
  format: (row: UsageRow) => string;
  onPick: (day: string) => void;
}

/** A bar for each day, with its series stacked. Each bar is a button. */
export function Chart({ title, days, series, format, onPick }: Props) {
  const [pointed, setPointed] = useState<UsageRow>();
  const sum = (row?: UsageRow) => series.reduce((total, { of }) => total + (row ? of(row) : 0), 0);
  const peak = Math.max(...days.map(({ row }) => sum(row)));
  const peakDay = days.find(({ row }) => sum(row) === peak)?.row;
  return (
    <figure aria-label={title} className="min-w-0 rounded-lg border p-3">
      <figcaption className="flex justify-between gap-2 whitespace-nowrap">
        <span className="font-medium">{title}</span>
        <span className="truncate text-xs text-muted tabular-nums">
          {pointed ? `${dayName(pointed.key)}: ${format(pointed)}` : peak > 0 && peakDay && `Peak: ${format(peakDay)}`}
        </span>
      </figcaption>
      <div className="mt-2 flex h-36 justify-center border-b" onMouseLeave={() => setPointed(undefined)}>
        {days.map(({ key, row }) => (
          <button
            key={key}
            type="button"
            disabled={!row}
            aria-label={`${dayName(key)}: ${row ? format(row) : "no usage"}`}
            className="flex max-w-14 min-w-0 flex-1 flex-col items-center justify-end enabled:hover:bg-hover"
            onMouseEnter={() => setPointed(row)}
            onFocus={() => setPointed(row)}
            onClick={() => onPick(key)}
          >
            {row &&
              series.map(({ name, colour, of }) => (
                <span
                  key={name}
                  className={`w-4/5 ${colour}`}
                  style={{ height: `${(100 * of(row)) / (peak || 1)}%` }}
                />
              ))}
          </button>
        ))}
      </div>
      <div className="mt-1 flex text-xs text-muted *:flex-1 *:only:text-center *:nth-2:text-right">
        {[...new Set([days.at(0), days.at(-1)])].map((day) => day && <span key={day.key}>{dayName(day.key)}</span>)}
      </div>
      <ul className="mt-1 flex flex-wrap gap-x-3 text-xs text-muted">
        {series.map(({ name, colour }) => (
          <li key={name} className="flex items-center gap-1.5">
            <span className={`size-2 rounded-xs ${colour}`} /> {name}
          </li>
        ))}
      </ul>
    </figure>
  );
}
