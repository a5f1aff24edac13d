import type { Check, Login, Report } from "../../api/types";

/** From worst to best. An agent that is merely absent is nobody's problem. */
export const healths = [
  "broken",
  "rejected",
  "signedOut",
  "unchecked",
  "warning",
  "slow",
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
  if (reasons.some((reason) => !reason.startsWith("auth-"))) return "broken";
  if (reasons.length > 0) return reasons.includes("auth-missing") ? "signedOut" : "rejected";
  if (report.checks.some(({ status }) => status === "warn")) return "warning";
  if (report.checks.some(({ reason }) => reason === "probe-slow")) return "slow";
  // Of a model API's providers, each that has no key is a note.
  const usable = report.checks.some(({ name, status }) => status === "ok" && name !== "Capabilities");
  if (!usable && report.checks.some(({ reason }) => reason === "auth-missing")) return "keyless";
  const essential = ["Version", "Authentication"];
  return report.checks.some(({ name, status }) => essential.includes(name) && status === "unknown")
    ? "unverified"
    : "ready";
}

export const isUrgent = (health: Health) => healths.indexOf(health) <= healths.indexOf("warning");

export const needsAttention = ({ status, reason }: Check) =>
  status === "fail" || status === "warn" || reason === "probe-slow";

const payers: Record<string, string> = {
  subscription: "Subscription",
  "api-key": "API key",
  bedrock: "Amazon Bedrock",
  vertex: "Google Vertex AI",
  gateway: "A gateway",
};

export const payerName = (login: Login | undefined) =>
  [payers[login?.payer ?? ""] ?? "Unknown", login?.plan].filter(Boolean).join(" · ");

/** A run on one of these bills takes nothing from a subscription. */
export const billedPerToken = (login: Login | undefined) =>
  ["api-key", "bedrock", "vertex"].includes(login?.payer ?? "");
