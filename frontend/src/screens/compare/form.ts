// What the form for a new comparison holds. It is kept across restarts, as a chat's draft is.

import { useAgents } from "../../api/queries";
import type { ChatSettings, Comparison } from "../../api/types";
import { navigate, remember, useMemory } from "../../shell/memory";
import { useStartup } from "../../shell/startup";
import { useNewChatSettings } from "../chat/settings";
import { useInstalledFirst } from "../doctor/installed";
import { useMachines } from "../machines/state";

export interface Entrant extends Pick<ChatSettings, "runtime" | "agent" | "model" | "machine"> {
  /** The folder that it starts from on another machine. */
  farDir?: string;
}

/** Returns an entrant as a chat's settings. `dir` is the folder on this computer. */
export const settingsOf = ({ farDir = "", ...entrant }: Entrant, dir: string): ChatSettings => ({
  ...entrant,
  dir: entrant.machine ? farDir : dir,
});

export interface CompareForm {
  entrants: Entrant[];
  dir: string;
  prompt: string;
  /** What was typed for each folder. Another has its project's check. */
  checks: Record<string, string | undefined>;
  retries: number;
  /** US dollars for each agent, as typed. */
  budget: string;
}

export const mostEntrants = 8;

/** Leaves out the entrants whose saved agent or machine has been removed. */
function useRemaining(entrants: Entrant[]) {
  const saved = useAgents().data;
  const machines = useMachines();
  const hasAgent = ({ agent }: Entrant) =>
    !agent || !saved || saved.some(({ definition }) => definition.name === agent);
  const hasMachine = ({ machine }: Entrant) => !machine || machines.some(({ name }) => name === machine);
  return entrants.filter(hasAgent).filter(hasMachine);
}

export function useForm() {
  const startup = useStartup();
  const chat = useNewChatSettings();
  const kept = useMemory((memory) => memory.compare);
  const agents = useInstalledFirst().filter(
    ({ needsConfig, capabilities }) => !needsConfig && capabilities.permissions,
  );
  const remaining = useRemaining(kept?.entrants ?? []);
  const form: CompareForm = {
    dir: chat?.dir && !chat.machine ? chat.dir : startup.dir,
    prompt: "",
    checks: {},
    retries: 1,
    budget: "",
    ...kept,
    entrants: remaining.length > 0 ? remaining : agents.slice(0, 2).map(({ id }) => ({ runtime: id })),
  };
  const change = (fields: Partial<CompareForm>) => remember("compare", { ...useMemory.getState().compare, ...fields });
  return { form, change };
}

/** Opens the form with what an earlier comparison was given. */
export function runAgain({ entries, cwd, prompt, checkCommand, retries, replayOf }: Comparison) {
  const kept = useMemory.getState().compare;
  remember("compare", {
    ...kept,
    ...(replayOf ? {} : { dir: cwd, prompt }),
    entrants: entries.map(({ runtime, agent, model, machine }) => ({ runtime, agent, model, machine })),
    checks: { ...kept?.checks, [cwd]: checkCommand },
    retries,
  });
  navigate({ screen: "compare", replayOf });
}
