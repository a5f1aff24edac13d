import { useState } from "react";
import { onDemand } from "../../shell/onDemand";
import type { Step } from "./MachineDialog";

const MachineDialog = onDemand("machine", async () => (await import("./MachineDialog")).MachineDialog);

/** Gives a function that opens a dialog about machines, and the element that shows it. */
export function useMachineDialog() {
  const [step, open] = useState<Step>();
  return { open, dialog: step && <MachineDialog step={step} onClose={() => open(undefined)} /> };
}
