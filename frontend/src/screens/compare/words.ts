// How an entry's results read.

import type { Comparison, ComparisonEntry, Verdict } from "../../api/types";
import { formatCost } from "../../format";

export type Tone = "busy" | "waiting" | "good" | "bad" | "plain";

const steps: Record<string, string> = { preparing: "Preparing", working: "Working", checking: "Checking" };

const limitsMet: Record<string, string> = { BUDGET: "Over budget", RATE_LIMIT: "Usage limit", MAX_TURNS: "Turn limit" };

const endings: Record<string, string> = {
  timeout: "Timed out",
  cancelled: "Stopped",
  interrupted: "Interrupted",
};

export const hasPassed = ({ status, check }: ComparisonEntry) => status === "completed" && check?.passed === true;

export function outcomeOf(entry: ComparisonEntry, waits = false): { text: string; tone: Tone } {
  const { status, step = "", errorCode = "", check, runs } = entry;
  if (status === "running") {
    if (waits || step === "waiting") return { text: "Waiting for you", tone: "waiting" };
    if (step === "paused") return { text: "Paused", tone: "plain" };
    return { text: (steps[step] ?? "Working") + (runs > 1 ? `, try ${runs}` : ""), tone: "busy" };
  }
  if (errorCode === "BUDGET" && entry.costUsd === null) return { text: "No price", tone: "bad" };
  if (status === "failed") return { text: limitsMet[errorCode] ?? "Failed", tone: "bad" };
  if (status !== "completed")
    return { text: endings[status] ?? status, tone: status === "cancelled" ? "plain" : "bad" };
  if (!check) return { text: "Not checked", tone: "plain" };
  if (!check.passed) return { text: "Check failed", tone: "bad" };
  return { text: check.attempts > 1 ? `Passed on try ${check.attempts}` : "Passed", tone: "good" };
}

export function verdictInWords({ passed, timedOut, exitCode }: Verdict) {
  if (passed) return "The check passed";
  if (timedOut) return "The check ran out of time";
  return exitCode === null ? "The check was ended by a signal" : `The check exited with status ${exitCode}`;
}

export function summaryOf({ status, checkCommand, entries }: Comparison) {
  const passed = entries.filter(hasPassed).length;
  if (status === "running") return entries.some(({ step }) => step === "waiting") ? "Waiting for you" : "Running";
  if (status !== "completed" && passed === 0) return endings[status] ?? status;
  if (!entries.some((entry) => entry.status === "completed")) {
    const [reason, ...others] = new Set(entries.map((entry) => outcomeOf(entry).text));
    return reason && others.length === 0 ? reason : "Failed";
  }
  return checkCommand ? `${passed} of ${entries.length} passed` : "Not checked";
}

export function formatDuration(milliseconds: number) {
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)}s`;
  const seconds = Math.round(milliseconds / 1000);
  return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

export const costOf = ({ costUsd, costSource, costPartial }: ComparisonEntry) =>
  costUsd === null ? "Unknown" : formatCost(costUsd, costSource === "estimated") + (costPartial ? "+" : "");

/** Returns 0 for no budget. A typing error must not lift the limit, so it throws. */
export function parseBudget(typed: string) {
  const amount = typed
    .trim()
    .replace(/^\$/, "")
    .replace(/,(?=\d{1,2}$)/, ".");
  if (amount === "") return 0;
  if (!/^\d*\.?\d+$/.test(amount) || Number(amount) === 0)
    throw new Error("The budget must be an amount such as 2.50, or empty.");
  return Number(amount);
}
