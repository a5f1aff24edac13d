// JSON whose numbers stay as they are written. JSON.parse would round 1234567890123456789.

const mark = "\u0000number";

/** Stands for a number that JavaScript would change. */
export const exactNumber = (text: string) => ({ [mark]: text });

const stringOrNumber = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const marked = /\{\s*"\\u0000number":\s*"([\d.eE+-]+)"\s*\}/g;

export function parseExact(text: string): unknown {
  JSON.parse(text); // Its error speaks of the text as it was given.
  const keep = (token: string) =>
    token.startsWith('"') || String(Number(token)) === token ? token : JSON.stringify(exactNumber(token));
  return JSON.parse(text.replace(stringOrNumber, keep));
}

export const stringifyExact = (value: unknown, indent?: number) =>
  JSON.stringify(value, null, indent).replace(marked, "$1");

/** Reports whether a value from parseExact is a JSON object. */
export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(mark in value);

/** Reads a typed number, such as 0.5, .5 or 1e3. It returns undefined for other text. */
export function parseNumber(typed: string) {
  const text = typed.trim();
  if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?$/i.test(text)) return undefined;
  if (text.replace(/\D/g, "").length <= 15) return Number(text);
  return /^-?(0|[1-9]\d*)(\.\d+)?(e|$)/i.test(text) ? exactNumber(text) : undefined;
}
