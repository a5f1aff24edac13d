import { useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import type { ChatSettings, RuntimeInfo } from "../../api/types";

/** Returns the agent's own commands and skills. Listing them may start the agent, so it waits until they are wanted. */
export function useCommands(runtime: RuntimeInfo, settings: ChatSettings, wanted: boolean) {
  const target = { runtime: settings.runtime, agent: settings.agent, dir: settings.dir, machine: settings.machine };
  return useQuery({
    // Trusting a folder refreshes what is "saved", and brings that folder's commands.
    queryKey: ["saved", "commands", target],
    queryFn: () => call("commands", target),
    enabled: wanted && runtime.capabilities.commands,
    staleTime: 5000,
  });
}
