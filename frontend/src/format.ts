import type { Usage } from "./api/types";

/** Making a format costs far more than using it, and the first screen needs none. */
function once<Format>(make: () => Format) {
  let made: Format | undefined;
  return () => (made ??= make());
}

const compact = once(() => new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }));

export const formatTokens = (tokens: number) => compact().format(tokens);

export function formatCost(usd: number, estimated = false) {
  if (usd > 0 && usd < 0.00005) return "<$0.0001";
  return `${estimated ? "≈" : ""}$${usd.toFixed(usd < 1 ? 4 : 2)}`;
}

export const tokensOf = (usage: Usage) => usage.inputTokens + usage.cacheTokens + usage.outputTokens;

/** A "+" follows a cost that leaves out tokens that have no price. */
export const formatSpent = ({ costUsd, costSource, costPartial }: Usage) =>
  costUsd === null ? "–" : formatCost(costUsd, costSource === "estimated") + (costPartial ? "+" : "");

export const formatCount = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function formatBytes(bytes: number) {
  if (bytes < 1 << 20) return bytes < 1 << 10 ? `${bytes} B` : `${Math.round(bytes / (1 << 10))} KiB`;
  if (bytes >= 1 << 30) return `${(bytes / (1 << 30)).toFixed(1)} GiB`;
  return `${(bytes / (1 << 20)).toFixed(1)} MiB`;
}

const hour = once(() => new Intl.DateTimeFormat("en", { timeStyle: "short" }));
const day = once(() => new Intl.DateTimeFormat("en", { month: "short", day: "numeric" }));
const date = once(() => new Intl.DateTimeFormat("en", { dateStyle: "medium" }));

/** Today's times show the hour, and others the day. */
export function formatWhen(iso: string) {
  const [time, now] = [new Date(iso), new Date()];
  if (time.toDateString() === now.toDateString()) return hour().format(time);
  return (time.getFullYear() === now.getFullYear() ? day : date)().format(time);
}

const ageUnits = [
  ["y", 365 * 24 * 60],
  ["w", 7 * 24 * 60],
  ["d", 24 * 60],
  ["h", 60],
  ["m", 1],
] as const;

/** Says how long ago a time was in a few characters, such as "5m" or "3d". */
export function formatAge(iso: string, now: number) {
  const minutes = (now - Date.parse(iso)) / 60_000;
  const unit = ageUnits.find(([, length]) => minutes >= length);
  return unit ? `${Math.floor(minutes / unit[1])}${unit[0]}` : "now";
}

export const folderName = (path: string) => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** Shows the characters that could hide or reorder part of a command. */
export function visible(text: string) {
  return text.replace(/(?![\n\t]|\r\n)[\p{Cc}\p{Bidi_Control}]/gu, (c) => `\\u{${c.charCodeAt(0).toString(16)}}`);
}

/** Leaves out the shell in which Codex wraps every command, where the rest is plain to read. */
export function withoutShell(command: string) {
  const wrapped = /^(?:\/usr)?\/bin\/(?:ba|z)?sh -l?c (?:'([^']+)'|(\w+))$/.exec(command);
  return wrapped?.[1] ?? wrapped?.[2] ?? command;
}

/** Keeps the start and the end of text that is too long to draw. */
export function clip(text: string, limit = 100_000) {
  if (text.length <= limit) return text;
  const gap = `\n… ${(text.length - limit).toLocaleString("en")} characters not shown; Copy takes them all …\n`;
  return text.slice(0, limit / 2) + gap + text.slice(-limit / 2);
}

const spelledOut: Record<string, string> = {
  api: "API",
  apis: "APIs",
  id: "ID",
  url: "URL",
  usd: "USD",
  ms: "(ms)",
  args: "arguments",
  vars: "variables",
};

/** The keys that say too little as words. */
const labels = new Map([
  ["on_limit", "At a usage limit"],
  ["on_limit_billed", "Allow a billed handoff"],
]);

/** Turns a key of a file into a label: "base_url" is "Base URL". */
export function keyInWords(key: string) {
  const words = key.split("_").map((word) => (Object.hasOwn(spelledOut, word) ? spelledOut[word] : word));
  return labels.get(key) ?? words.join(" ").replace(/^./, (letter) => letter.toUpperCase());
}
