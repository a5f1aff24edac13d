import { useQuery } from "@tanstack/react-query";
import { Server, SquareTerminal } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/bridge";
import type { MachineAddress } from "../../api/types";
import { Button } from "../../components/Button";
import { FormDialog } from "../../components/FormDialog";
import { Problem } from "../doctor/fixes/Output";
import { useTask } from "../doctor/fixes/useTask";
import { agreement } from "./agreement";
import { Connecting } from "./Connecting";
import { hostOf, nameFor } from "./names";
import { useMachines } from "./state";

/** `wsl` is a distribution to start with. `onClose` gets the machine's name, if one was added. */
export function AddMachine({ wsl, onClose }: { wsl?: string; onClose: (added?: string) => void }) {
  const machines = useMachines();
  const found = useQuery({ queryKey: ["hosts"], queryFn: () => call("machineCandidates", null), gcTime: 0 }).data;
  const [address, setAddress] = useState<MachineAddress>({ wsl });
  const [typedName, setTypedName] = useState<string>();
  const host = hostOf(address).trim();
  const name = (typedName ?? nameFor(host)).trim();
  const task = useTask(async (task) => {
    await call("addMachine", { task, name, address: address.wsl ? address : { ssh: host } });
    onClose(name);
  });
  if (task.running) return <Connecting title={`Add ${name}`} task={task} />;

  const isAdded = (offer: MachineAddress) =>
    machines.some(({ address }) => address.ssh === offer.ssh && address.wsl === offer.wsl);
  const offers = (found ?? []).filter((offer) => !isAdded(offer));
  return (
    <FormDialog
      title="Add a machine"
      description="Run agents on a host that your ssh can reach, or in a WSL distribution."
      onDismiss={() => onClose()}
      submit="Install and add"
      disabled={!host || !name}
      onSubmit={() => task.start()}
    >
      <label className="block space-y-1">
        <span>{address.wsl ? "WSL distribution" : "SSH host"}</span>
        <input
          className="field"
          aria-label="Host"
          placeholder="user@example.com"
          spellCheck={false}
          value={hostOf(address)}
          onChange={({ target }) => setAddress({ ssh: target.value })}
        />
      </label>
      {offers.length > 0 && (
        <div
          role="group"
          aria-label="Found on this computer"
          className="flex max-h-24 flex-wrap gap-1.5 overflow-y-auto"
        >
          {offers.map((offer) => (
            <Button
              key={JSON.stringify(offer)}
              aria-pressed={offer === address}
              title={offer.wsl ? "A WSL distribution" : "From your SSH config"}
              className="max-w-full aria-pressed:border-accent"
              onClick={() => setAddress(offer)}
            >
              {offer.wsl ? <SquareTerminal className="text-muted" /> : <Server className="text-muted" />}
              <span className="truncate">{hostOf(offer)}</span>
            </Button>
          ))}
        </div>
      )}
      <label className="block space-y-1">
        <span>Name in Paddock</span>
        <input
          className="field"
          aria-label="Name"
          spellCheck={false}
          value={typedName ?? name}
          onChange={({ target }) => setTypedName(target.value)}
        />
      </label>
      <p className="text-xs text-muted">{agreement}</p>
      <Problem error={task.error} />
    </FormDialog>
  );
}
