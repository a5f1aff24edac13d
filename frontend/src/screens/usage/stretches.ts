// The days, weeks and months along a chart's axis. Their keys are those of Go's rows.

import type { UsageRow } from "../../api/types";
import { dayOf } from "../history/period";

export type Unit = "day" | "week" | "month";

export interface Stretch {
  key: string;
  row?: UsageRow;
}

/** A chart has no room for more, and a transcript's clock may have been wrong by years. */
const mostStretches = 371;

/** Noon is on the same day whatever the clocks did that night. */
export const noonOf = (key: string) => new Date(`${key.length === 7 ? `${key}-01` : key}T12:00`);

export const daysSinceMonday = (time: Date) => (time.getDay() + 6) % 7;

function keyOf(time: Date, unit: Unit) {
  if (unit === "month") return dayOf(time).slice(0, 7);
  const back = unit === "week" ? daysSinceMonday(time) : 0;
  return dayOf(new Date(time.getFullYear(), time.getMonth(), time.getDate() - back, 12));
}

/** Returns every stretch from one time to another, so that idle ones leave gaps. Without a time, the rows give it. */
export function stretchesOf(rows: UsageRow[], unit: Unit, from?: Date, to?: Date) {
  const byKey = new Map(rows.map((row) => [row.key, row]));
  const first = from ? keyOf(from, unit) : rows.at(0)?.key;
  let key = to ? keyOf(to, unit) : rows.at(-1)?.key;
  const stretches: Stretch[] = [];
  while (first && key && key >= first && stretches.length < mostStretches) {
    stretches.unshift({ key, row: byKey.get(key) });
    const before = noonOf(key);
    before.setDate(before.getDate() - 1);
    key = keyOf(before, unit);
  }
  return stretches;
}

/** The finest unit whose bars are still wide enough to point at. */
export function unitFor(days: UsageRow[]): Unit {
  const [first, last] = [days.at(0), days.at(-1)];
  const length = first && last ? (noonOf(last.key).getTime() - noonOf(first.key).getTime()) / 86_400_000 : 0;
  if (length > 550) return "month";
  return length > 92 ? "week" : "day";
}

// An axis formats each of its keys many times, and making a format costs far more than using it.
const wholeDay = new Intl.DateTimeFormat("en", { dateStyle: "medium" });
const wholeMonth = new Intl.DateTimeFormat("en", { month: "long", year: "numeric" });
const dayTick = new Intl.DateTimeFormat("en", { month: "short", day: "numeric" });
const monthTick = new Intl.DateTimeFormat("en", { month: "short", year: "numeric" });
const month = new Intl.DateTimeFormat("en", { month: "short" });

export function nameOf(key: string, unit: Unit) {
  if (unit === "month") return wholeMonth.format(noonOf(key));
  return (unit === "week" ? "Week of " : "") + wholeDay.format(noonOf(key));
}

export const tickOf = (key: string, unit: Unit) => (unit === "month" ? monthTick : dayTick).format(noonOf(key));

export const monthOf = (key: string) => month.format(noonOf(key));
