import { Unplug } from "lucide-react";
import { messageOf } from "../../api/bridge";
import type { MachineInfo } from "../../api/types";
import { Button } from "../../components/Button";
import { Spinner } from "../../components/states";
import { useMachine } from "../../shell/machine";
import type { Step } from "./MachineDialog";
import { isOutOfReach, needsUpdate, useMachineInfo } from "./state";
import { useMachineDialog } from "./useMachineDialog";

/** Says so while the screen's machine is not connected. */
export function MachineBar({ running = false }: { running?: boolean }) {
  const name = useMachine();
  const machine = useMachineInfo(name);
  const { open, dialog } = useMachineDialog();
  // The dialog keeps its place while the state changes, or it would connect a second time.
  return (
    <>
      {machine?.state === "connecting" && (
        <p role="status" className="flex shrink-0 items-center gap-2 px-3.5 text-xs text-muted">
          <Spinner label="Connecting" /> Connecting to {name}…
        </p>
      )}
      {name && (!machine || isOutOfReach(machine)) && (
        <Away name={name} machine={machine} running={running} open={open} />
      )}
      {dialog}
    </>
  );
}

interface AwayProps {
  name: string;
  /** It is unset if the machine was removed. */
  machine?: MachineInfo;
  running: boolean;
  open: (step: Step) => void;
}

function Away({ name, machine, running, open }: AwayProps) {
  const outdated = machine && needsUpdate(machine);
  let title = machine ? `${name} is out of reach` : `${name} is not among your machines`;
  if (outdated) title = `${name} needs this version of Paddock`;
  let detail = machine ? messageOf(machine.problem ?? "") : "Add it again to continue there.";
  if (outdated) detail = "Its sessions and runs stay as they are.";
  if (machine?.state === "reconnecting") detail = "The connection was lost. Paddock reconnects by itself.";
  return (
    <div role="status" className="flex shrink-0 items-center gap-2 rounded-xl border bg-panel py-2.5 pr-2.5 pl-3.5">
      <Unplug className="mt-0.75 self-start text-warn" />
      <p className="min-w-0 flex-1">
        <span className="block font-medium">
          {title}
          {running && ". The run goes on there."}
        </span>
        <span className="line-clamp-2 text-xs text-muted wrap-anywhere" title={detail}>
          {detail}
        </span>
      </p>
      {machine && (
        <Button onClick={() => open({ kind: outdated ? "update" : "connect", name })}>
          {outdated ? "Update…" : "Connect"}
        </Button>
      )}
    </div>
  );
}
