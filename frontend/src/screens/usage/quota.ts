// What is known of subscriptions' usage limits, and the words for it.

import { useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import type { Quota, QuotaUse } from "../../api/types";
import { useMachine } from "../../shell/machine";

const minute = 60_000;
const fiveHours = 300;
const week = 7 * 24 * 60;

/** It is read again now and then, since windows are reset and agents also run outside Paddock. */
export function useQuotas() {
  const machine = useMachine();
  const query = useQuery({
    queryKey: ["quota", machine],
    queryFn: () => call("quotas", null, machine),
    refetchInterval: minute,
  });
  return { quotas: query.data, now: query.dataUpdatedAt };
}

/** The quota of a runtime's account, if it has reported one, and the time at which it was read. */
export function useQuota(runtime: string, account = "") {
  const { quotas, now } = useQuotas();
  return { quota: quotas?.find((quota) => quota.runtime === runtime && quota.account === account), now };
}

/** Always has the 5-hour and the weekly window. One that was never reported is unknown. */
export function windowsOf(quota: Quota): QuotaUse[] {
  const isReported = (minutes: number) => quota.windows.some((use) => limitName(use.minutes) === limitName(minutes));
  const unknown = [fiveHours, week]
    .filter((minutes) => !isReported(minutes))
    .map((minutes) => ({ minutes, usedPercent: null, resetsAt: null, seenAt: quota.seenAt, nearLimit: false }));
  return [...quota.windows, ...unknown].sort((a, b) => a.minutes - b.minutes);
}

/** A length may be reported a minute short. */
export function limitName(minutes: number) {
  if (minutes < 59) return `${minutes}-minute`;
  const hours = Math.round(minutes / 60);
  if (hours === week / 60) return "weekly";
  return hours % 24 === 0 ? `${hours / 24}-day` : `${hours}-hour`;
}

/** Rounds down, so that 100 means that the limit is reached. */
export const wholePercent = (percent: number) => Math.floor(percent + 1e-9);

/** A duration in its two largest units, as in "3 d 4 h". */
export function roughly(milliseconds: number) {
  const minutes = Math.max(1, Math.floor(milliseconds / minute));
  const hours = Math.floor(minutes / 60);
  const days = Math.floor(hours / 24);
  if (days > 0) return hours % 24 ? `${days} d ${hours % 24} h` : `${days} d`;
  if (hours > 0) return minutes % 60 ? `${hours} h ${minutes % 60} min` : `${hours} h`;
  return `${minutes} min`;
}

export function ageOf(seenAt: string, now: number) {
  const age = now - Date.parse(seenAt);
  return age < minute ? "just now" : `${roughly(age)} ago`;
}

/** A sentence about the window that is nearest to its limit, if any is near. */
export function quotaWarning(quota: Quota | undefined, now: number) {
  const near = quota?.windows.filter((use) => use.nearLimit) ?? [];
  // Of two that are reached, the longer one decides when work can go on.
  const [worst] = near.sort((a, b) => (b.usedPercent ?? 0) - (a.usedPercent ?? 0) || b.minutes - a.minutes);
  if (!worst) return undefined;
  const percent = wholePercent(worst.usedPercent ?? 0);
  const limit = `${limitName(worst.minutes)} limit`;
  const state = percent >= 100 ? `The ${limit} is reached.` : `${percent}% of the ${limit} is used.`;
  return worst.resetsAt ? `${state} It resets in ${roughly(Date.parse(worst.resetsAt) - now)}.` : state;
}
