// What QuickJS lacks and people's code expects.
import { host } from "./host";

/** A value as console.log prints it. */
export function show(value: unknown): string {
  if (typeof value !== "object" || value === null || value instanceof Error || value instanceof RegExp) {
    return String(value);
  }
  try {
    return JSON.stringify(value instanceof Map || value instanceof Set ? [...value] : value);
  } catch {
    return "[an object that contains itself]";
  }
}

const log = (...values: unknown[]) => void host("log", values.map(show).join(" ") + "\n");

/** What stands for a part of a character, which cutting text short can leave. */
const replacement = "\ufffd";

/** The escaped bytes of one character, as far as they are there. */
const character = /%[cd].%[89ab].|%e.(%[89ab].){1,2}|%f.(%[89ab].){1,3}|%../g;

function unescapeOr(escaped: string, fallback: () => string) {
  try {
    return decodeURIComponent(escaped);
  } catch {
    return fallback();
  }
}

class TextEncoder {
  encode(text = "") {
    const bytes = encodeURIComponent(text.replace(/[\ud800-\udfff]/gu, replacement)).match(/%..|./g) ?? [];
    return Uint8Array.from(bytes, (byte) => (byte.length === 1 ? byte.charCodeAt(0) : parseInt(byte.slice(1), 16)));
  }
}

class TextDecoder {
  decode(bytes: Uint8Array | ArrayBuffer) {
    const escaped = Array.from(new Uint8Array(bytes), (byte) => "%" + byte.toString(16).padStart(2, "0")).join("");
    return unescapeOr(escaped, () => escaped.replace(character, (one) => unescapeOr(one, () => replacement)));
  }
}

// The engine seeds its own generator once, and every call would repeat its numbers.
let [a, b, c, d] = [0, 0, 0, 0];

/** One step of the small fast counting generator, sfc32. */
function next() {
  const sum = (((a + b) | 0) + d) | 0;
  [a, b, c, d] = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + sum) | 0, (d + 1) | 0];
  return sum >>> 0;
}

/** It waits for the first number, since most calls need none. */
let unusedSeed = "";

/** Starts Math.random from 24 or more random letters and digits. */
export function seed(text: string) {
  unusedSeed = text;
}

function random() {
  if (unusedSeed) start(unusedSeed);
  unusedSeed = "";
  return (next() * 2 ** 21 + (next() >>> 11)) / 2 ** 53;
}

function start(text: string) {
  const word = (n: number) => parseInt(text.slice(6 * n, 6 * n + 6), 36) | 0;
  [a, b, c, d] = [word(0), word(1), word(2), word(3)];
  for (let round = 0; round < 4; round++) next();
}

export function install() {
  const console = { log, info: log, warn: log, error: log, debug: log };
  Object.assign(globalThis, { console, TextEncoder, TextDecoder });
  Math.random = random;
  const { rawJSON } = JSON as unknown as { rawJSON: (text: string) => unknown };
  Object.defineProperty(BigInt.prototype, "toJSON", {
    writable: true,
    value(this: bigint) {
      return rawJSON(this.toString());
    },
  });
}
