import { Ellipsis, Plus, Server } from "lucide-react";
import { useState } from "react";
import { call, messageOf } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import type { MachineInfo } from "../../api/types";
import { Button, IconButton } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Menu } from "../../components/Menu";
import { RemoveButton } from "../../components/Rows";
import { Screen } from "../../components/Screen";
import { Empty } from "../../components/states";
import { MachineContext } from "../../shell/machine";
import { navigate } from "../../shell/memory";
import { Grants } from "../chat/Grants";
import { TrustedFolders } from "../settings/TrustedFolders";
import type { Step } from "./MachineDialog";
import { hostOf } from "./names";
import { isOutOfReach, needsUpdate, useMachines } from "./state";
import { useMachineDialog } from "./useMachineDialog";

export function MachinesScreen() {
  const machines = useMachines();
  const { open, dialog } = useMachineDialog();
  const aside = (
    <Button look="primary" onClick={() => open({ kind: "add" })}>
      <Plus /> Add a machine
    </Button>
  );
  return (
    <Screen title="Machines" aside={aside}>
      {machines.length === 0 ? (
        <Empty icon={Server} title="No other machines yet">
          Add a server or a WSL distribution, and its folders appear in the folder picker. Its runs go on when you close
          this computer.
        </Empty>
      ) : (
        <div className="mx-auto w-full max-w-page p-6">
          <ul className="divide-y rounded-lg border *:py-2.5 *:pr-2 *:pl-4">
            {machines.map((machine) => (
              <Row key={machine.name} machine={machine} open={open} />
            ))}
          </ul>
        </div>
      )}
      {dialog}
    </Screen>
  );
}

function badgeOf(machine: MachineInfo) {
  if (machine.state === "connected") return { label: "Connected", colours: "bg-good/12 text-good" };
  if (needsUpdate(machine)) return { label: "Needs an update", colours: "bg-warn/12 text-warn" };
  if (isOutOfReach(machine)) return { label: "Out of reach", colours: "bg-warn/12 text-warn" };
  return { label: machine.state === "idle" ? "Not connected" : "Connecting", colours: "bg-selected text-muted" };
}

function Row({ machine, open }: { machine: MachineInfo; open: (step: Step) => void }) {
  const { name, address, state, problem = machine.warning } = machine;
  const outdated = needsUpdate(machine);
  const { label, colours } = badgeOf(machine);
  const [showsPermissions, setShowsPermissions] = useState(false);
  const update = () => open({ kind: "update", name });
  const more = [
    { label: "Trusted folders and rules…", run: () => setShowsPermissions(true) },
    { label: "Give it a key…", run: () => navigate({ screen: "keys" }) },
  ];
  return (
    <li aria-label={name} className="space-y-1">
      <div className="flex items-center gap-1">
        <div className="min-w-0 flex-1">
          <p className="truncate font-medium">{name}</p>
          <p className="truncate text-xs text-muted">
            {address.wsl ? "WSL" : "SSH"} · {hostOf(address)}
          </p>
        </div>
        <span className={`mr-1 rounded-full px-2 py-0.5 text-xs font-medium whitespace-nowrap ${colours}`}>
          {label}
        </span>
        {state === "connected" ? (
          <Button
            look="quiet"
            aria-label={`Agents on ${name}`}
            onClick={() => navigate({ screen: "doctor", machine: name })}
          >
            Agents
          </Button>
        ) : (
          <Button onClick={outdated ? update : () => open({ kind: "connect", name })}>
            {outdated ? "Update…" : "Connect"}
          </Button>
        )}
        <Menu groups={[more]}>
          <IconButton label={`More for ${name}`}>
            <Ellipsis />
          </IconButton>
        </Menu>
        <RemoveButton
          name={name}
          consequence="Its sessions stay in History, and its files and runs stay as they are. It gets none of your keys any more."
          listUsers={() => call("machineDependents", name)}
          ifUsed="They go on, and you can’t answer or stop them from here until you add the machine again."
          remove={() => call("removeMachine", name).then(refreshSaved)}
        />
      </div>
      {problem && !outdated && (
        <p className="pr-2 text-xs whitespace-pre-wrap text-warn wrap-anywhere">{messageOf(problem)}</p>
      )}
      {showsPermissions && <Permissions name={name} onClose={() => setShowsPermissions(false)} />}
    </li>
  );
}

function Permissions({ name, onClose }: { name: string; onClose: () => void }) {
  return (
    <Dialog
      wide
      title={`Permissions on ${name}`}
      description="Each machine has its own trusted folders and rules."
      actions={<Button onClick={onClose}>Close</Button>}
      onDismiss={onClose}
    >
      <MachineContext value={name}>
        <h3 className="font-medium">Trusted folders</h3>
        <TrustedFolders />
        <h3 className="font-medium">Permission rules</h3>
        <Grants />
      </MachineContext>
    </Dialog>
  );
}
