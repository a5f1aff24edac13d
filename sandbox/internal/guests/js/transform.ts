import { Failure, host } from "./host";

type Run = (state: unknown, config: unknown) => unknown;

export async function transform(code: string, input: string, longNumbers: boolean) {
  const { state, config } = JSON.parse(input, longNumbers ? keepInteger : undefined) as Record<string, unknown>;
  const candidates = isModule(code) ? await loadModule(code) : loadScript(code);
  const found = candidates.find((candidate): candidate is Run => typeof candidate === "function");
  if (!found) throw new Failure({ message: "it defines no function run(state, config)" });
  return found(state, config);
}

/** Makes a BigInt of an integer that a number would round. */
function keepInteger(_: string, value: unknown, context?: { source?: string }) {
  const source = context?.source ?? "";
  return typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;
}

/** A module is strict, so what can be a plain script is run as one. */
function isModule(code: string) {
  if (!["export", "import", "await"].some((word) => code.includes(word))) return false;
  try {
    host("check", code);
    return false;
  } catch {
    return true;
  }
}

/** A script's own, which is no member of globalThis if it is a const. */
declare const run: unknown;

const membersOf = (value: unknown) => Object(value) as Record<string, unknown>;

function loadScript(code: string) {
  const module = { exports: {} };
  Object.assign(globalThis, { module, exports: module.exports });
  host("script", code);
  return [typeof run === "function" ? run : undefined, membersOf(module.exports).run, module.exports];
}

async function loadModule(code: string) {
  let loading: unknown;
  try {
    loading = host("module", `${code}\n;export const $run = typeof run === "function" ? run : undefined`);
  } catch {
    loading = host("module", code); // This fails too, and at the user's own line.
  }
  const exported = membersOf(await loading);
  return [exported.run, exported.$run, membersOf(exported.default).run, exported.default];
}
