import { useAgents } from "../../api/queries";
import type { ChatSettings, RuntimeInfo } from "../../api/types";
import { useMachine } from "../../shell/machine";
import { navigate } from "../../shell/memory";
import { useStartup } from "../../shell/startup";
import { useInstalledFirst } from "../doctor/installed";
import { setNewChatSettings, useNewChatSettings } from "./settings";

/** Returns the runtime as the settings use it: for a saved agent, with its name and capabilities. */
export function useTarget(settings: ChatSettings | undefined): RuntimeInfo | undefined {
  const { runtimes } = useStartup();
  const saved = useAgents().data?.find(({ definition }) => definition.name === settings?.agent);
  if (saved && settings?.agent) return { ...saved.runtime, name: settings.agent, needsConfig: false };
  return runtimes.find(({ id }) => id === settings?.runtime);
}

/** Returns who a chat can be with: the runtimes that need no config, and the saved agents. */
export function useTargets() {
  const runtimes = useInstalledFirst();
  return [
    ...runtimes
      .filter(({ needsConfig }) => !needsConfig)
      .map(({ id, name, takesApis }) => ({
        value: id,
        label: name,
        hint: undefined,
        runtime: id,
        agent: undefined,
        takesApis,
      })),
    ...(useAgents().data ?? []).map(({ definition: { name = "" }, runtime }) => ({
      value: `saved ${name}`,
      label: name,
      hint: runtime.name,
      runtime: runtime.id,
      agent: name,
      takesApis: runtime.takesApis,
    })),
  ];
}

/** Returns a function that opens a new chat, in the folder that was used last. */
export function useStartChat() {
  const machine = useMachine();
  const last = useNewChatSettings();
  return (runtime: string, agent?: string, account?: string) => {
    // A screen about another machine starts its chat there. Any other has the agents of this computer.
    const dir = last && (last.machine ?? "") === machine ? last.dir : "";
    setNewChatSettings({ runtime, agent, account, machine, dir });
    navigate({ screen: "chat" });
  };
}
