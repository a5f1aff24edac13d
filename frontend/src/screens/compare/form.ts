// What the form for a new comparison holds. It is kept across restarts, as a chat's draft is.

import type { ChatSettings, Comparison } from "../../api/types";
import { navigate, remember, useMemory } from "../../shell/memory";
import { useStartup } from "../../shell/startup";
import { useNewChatSettings } from "../chat/settings";
import { useInstalledFirst } from "../doctor/installed";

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

export function useForm() {
  const startup = useStartup();
  const chat = useNewChatSettings();
  const kept = useMemory((memory) => memory.compare);
  const agents = useInstalledFirst().filter(
    ({ needsConfig, capabilities }) => !needsConfig && capabilities.permissions,
  );
  const form: CompareForm = {
    entrants: agents.slice(0, 2).map(({ id }) => ({ runtime: id })),
    dir: chat?.dir && !chat.machine ? chat.dir : startup.dir,
    prompt: "",
    checks: {},
    retries: 1,
    budget: "",
    ...kept,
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
