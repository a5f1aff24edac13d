import type { Report } from "../../api/types";

/** From worst to best. An agent that is merely absent is nobody's problem. */
export const healths = [
  "broken",
  "signedOut",
  "unchecked",
  "warning",
  "unverified",
  "checking",
  "ready",
  "keyless",
  "absent",
] as const;

export type Health = (typeof healths)[number];

export function healthOf(report: Report | undefined): Health {
  if (!report) return "checking";
  const reasons = report.checks.filter(({ status }) => status === "fail").map(({ reason }) => reason);
  if (reasons.includes("not-on-path")) return "absent";
  if (reasons.length > 0) return reasons.every((reason) => reason === "auth-missing") ? "signedOut" : "broken";
  if (report.checks.some(({ status }) => status === "warn")) return "warning";
  // Of a model API's providers, each that has no key is a note.
  const usable = report.checks.some(({ name, status }) => status === "ok" && name !== "Capabilities");
  if (!usable && report.checks.some(({ reason }) => reason === "auth-missing")) return "keyless";
  const essential = ["Version", "Authentication"];
  return report.checks.some(({ name, status }) => essential.includes(name) && status === "unknown")
    ? "unverified"
    : "ready";
}
