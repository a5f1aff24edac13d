// A period is written as a day, or as "since..until" with either end left open.

import type { Scope } from "../../api/types";

/** The local date, as in 2026-01-31. */
export const dayOf = (time: Date) =>
  [time.getFullYear(), time.getMonth() + 1, time.getDate()].map((part) => String(part).padStart(2, "0")).join("-");

export function daysAgo(days: number) {
  const time = new Date();
  time.setDate(time.getDate() - days);
  return dayOf(time);
}

export const periods = () => [
  { value: "", label: "Any time" },
  { value: `${daysAgo(0)}..`, label: "Today" },
  ...[7, 30, 90].map((days) => ({ value: `${daysAgo(days - 1)}..`, label: `Last ${days} days` })),
];

export function parsePeriod(text: string) {
  const [since = "", until = /^\d{4}-\d\d-\d\d$/.test(since) ? since : ""] = text.split("..").map((end) => end.trim());
  return { since, until };
}

export const periodText = ({ since = "", until = "" }: Scope) => (since === until ? since : `${since}..${until}`);

export const periodName = (scope: Scope) =>
  periods().find(({ value }) => value === periodText(scope))?.label ?? periodText(scope);
