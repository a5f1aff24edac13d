import { useState } from "react";
import { queryClient, reportQuery } from "../../api/queries";
import { useMachine } from "../../shell/machine";
import { useMemory } from "../../shell/memory";
import { useStartup } from "../../shell/startup";
import { healthOf } from "./health";
import { reportsKey } from "./subjects";

function lastHealth(id: string, machine: string) {
  const kept = useMemory.getState()[reportsKey(machine)]?.[`${id}/`];
  return healthOf(queryClient.getQueryData(reportQuery(id, "", "", machine).queryKey) ?? kept);
}

/**
 * Returns the runtimes, with those that the doctor found missing last, if it has found any agent.
 * The order is settled when a screen opens, so that no default changes under the user's hand.
 */
export function useInstalledFirst() {
  const { runtimes } = useStartup();
  const machine = useMachine();
  const [healths] = useState(() => new Map(runtimes.map(({ id }) => [id, lastHealth(id, machine)])));
  const isAbsent = (id: string) => healths.get(id) === "absent";
  const hasAgent = runtimes.some(
    ({ id, needsConfig, capabilities }) =>
      !needsConfig && capabilities.modelSelection && !isAbsent(id) && healths.get(id) !== "checking",
  );
  if (!hasAgent) return runtimes;
  return runtimes.toSorted((a, b) => Number(isAbsent(a.id)) - Number(isAbsent(b.id)));
}
