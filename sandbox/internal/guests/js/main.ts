import { extract } from "./extract";
import { install, seed, show } from "./globals";
import { Failure, host, type Outcome } from "./host";
import { transform } from "./transform";

interface Settings {
  guest: "javascript" | "jsonpath";
  seed: string;
  longNumbers: boolean;
}

const { stringify } = JSON; // Users' code may replace it.

async function main(settingsText: string, code: string, input: string) {
  try {
    const settings = JSON.parse(settingsText) as Settings;
    seed(settings.seed);
    const value =
      settings.guest === "jsonpath" ? extract(code, input) : await transform(code, input, settings.longNumbers);
    const text = stringify(value) as string | undefined;
    if (text === undefined) throw new Failure({ message: "run returned nothing: end it with a return statement" });
    host("value", text);
  } catch (error) {
    host("fail", stringify(outcomeOf(error)));
  }
}

function outcomeOf(error: unknown): Outcome {
  if (error instanceof Failure) return error.outcome;
  if (!(error instanceof Error)) return { message: `it threw ${show(error)}` };
  const outcome: Outcome = { message: `${error.name}: ${error.message}` };
  const place = /[( ]transform:(\d+):(\d+)/.exec(error.stack ?? "");
  if (place) [outcome.line, outcome.column] = [Number(place[1]), Number(place[2])];
  if (/^(Maximum call stack size exceeded|stack overflow)/.test(error.message)) outcome.limit = "stack";
  if (/^(out of memory|invalid string length)/.test(error.message)) outcome.limit = "memory";
  if (/^(could not load module|(require|fetch|process|setTimeout) is not defined)/.test(error.message)) {
    outcome.message = `${error.name}: ${error.message}. A transform has no modules, files, network or timers.`;
  }
  return outcome;
}

/** The host calls this once, before it takes its snapshot. */
export function take() {
  install();
  (globalThis as { prelude?: unknown }).prelude = undefined;
  return main;
}
