import type { UsageRow } from "../../api/types";
import { dayOf } from "../history/period";

export interface Day {
  key: string;
  row?: UsageRow;
}

/** A chart has no room for more, and a transcript's clock may have been wrong by years. */
const mostDays = 366;

const noon = (day: string) => new Date(`${day}T12:00`);

/** Returns every day up to the last that has usage, so that idle days leave gaps. */
export function daysOf(rows: UsageRow[]) {
  const byDay = new Map(rows.map((row) => [row.key, row]));
  const [first, last] = [rows.at(0)?.key, rows.at(-1)?.key];
  const days: Day[] = [];
  if (!first || !last) return days;
  for (const time = noon(last); dayOf(time) >= first && days.length < mostDays; time.setDate(time.getDate() - 1)) {
    days.unshift({ key: dayOf(time), row: byDay.get(dayOf(time)) });
  }
  return days;
}

export const dayName = (day: string) => noon(day).toLocaleDateString("en", { dateStyle: "medium" });
