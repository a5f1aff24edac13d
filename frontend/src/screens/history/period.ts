// A period is written as a day, or as "since..until" with either end left open. Go reads it.

import type { Scope } from "../../api/types";

/** The local date, as in 2026-01-31. */
export const dayOf = (time: Date) =>
  [time.getFullYear(), time.getMonth() + 1, time.getDate()].map((part) => String(part).padStart(2, "0")).join("-");

export const periods = [
  { value: "", label: "Any time" },
  { value: "today", label: "Today" },
  { value: "yesterday", label: "Yesterday" },
  ...[7, 30, 90, 365].map((days) => ({ value: `last ${days} days`, label: `Last ${days} days` })),
  { value: "this month", label: "This month" },
  { value: "last month", label: "Last month" },
];

export const periodText = ({ since = "", until = "" }: Scope) => (since === until ? since : `${since}..${until}`);

export const periodName = (scope: Scope) =>
  periods.find(({ value }) => value === periodText(scope))?.label ?? periodText(scope);
