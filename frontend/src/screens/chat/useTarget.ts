import { useAgents } from "../../api/queries";
import type { ChatSettings, RuntimeInfo } from "../../api/types";
import { useStartup } from "../../shell/startup";

/** Returns the runtime as the settings use it: for a saved agent, with its name and capabilities. */
export function useTarget(settings: ChatSettings | undefined): RuntimeInfo | undefined {
  const { runtimes } = useStartup();
  const saved = useAgents().data?.find(({ definition }) => definition.name === settings?.agent);
  if (saved && settings?.agent) return { ...saved.runtime, name: settings.agent, needsConfig: false };
  return runtimes.find(({ id }) => id === settings?.runtime);
}
