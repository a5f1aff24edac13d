import { Failure, host } from "./host";

type Run = (state: unknown, config: unknown) => unknown;

export async function transform(code: string, input: string, longNumbers: boolean) {
  const { state, config } = JSON.parse(input, longNumbers ? keepInteger : undefined) as Record<string, unknown>;
  const candidates = isModule(code) ? await loadModule(code) : loadScript(code);
  const run = candidates.find((candidate): candidate is Run => typeof candidate === "function");
  if (!run) throw new Failure({ message: "it defines no function run(state, config)" });
  return run(state, config);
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

const namedRun = `typeof run === "function" ? run : undefined`;
const membersOf = (value: unknown) => Object(value) as Record<string, unknown>;

function loadScript(code: string) {
  const module = { exports: {} };
  Object.assign(globalThis, { module, exports: module.exports });
  host("script", code);
  return [host("script", namedRun), membersOf(module.exports).run, module.exports];
}

async function loadModule(code: string) {
  let loading: unknown;
  try {
    loading = host("module", `${code}\n;export const $run = ${namedRun}`);
  } catch {
    loading = host("module", code); // This fails too, and at the user's own line.
  }
  const exported = membersOf(await loading);
  return [exported.run, exported.$run, membersOf(exported.default).run, exported.default];
}
