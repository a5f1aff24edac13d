import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import { call } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import type { Check, KeyInfo } from "../../api/types";
import { Button } from "../../components/Button";
import { Menu } from "../../components/Menu";
import { RemoveButton } from "../../components/Rows";
import { Spinner } from "../../components/states";
import { formatWhen } from "../../format";
import { withMachine } from "../../shell/machine";
import { useRuntimeName, useStartup } from "../../shell/startup";
import { Checks } from "../doctor/Checks";
import { useMachines } from "../machines/state";

function origin({ source, storedAt }: KeyInfo) {
  if (source === "environment")
    return storedAt ? "From the environment, which wins over the keyring" : "From the environment";
  return storedAt ? `In the keyring · ${formatWhen(storedAt)}` : "Not set";
}

function lastRejection({ rejection }: KeyInfo): Check | undefined {
  if (!rejection) return undefined;
  return { name: "", status: "fail", detail: rejection, reason: "auth-rejected", fix: "Replace it, or test it again." };
}

export function KeyRow({ info, onReplace }: { info: KeyInfo; onReplace: () => void }) {
  const { name, links, hosts, providerHost, storedAt } = info;
  const runtimeName = useRuntimeName();
  const linkable = useStartup().runtimes.filter(
    ({ id, capabilities }) => capabilities.workspace && !links.includes(id),
  );
  const test = useMutation({ mutationFn: () => call("testKey", name), onSuccess: refreshSaved });
  const verdict = test.data ?? lastRejection(info);
  const link = (target: string, linked: boolean) => {
    const [runtime = "", machine] = target.split("@");
    void call("linkKey", { name, runtime, machine, linked }).then(refreshSaved);
  };
  const machines = useMachines().filter((machine) => !links.includes(`@${machine.name}`));
  const offers = [
    linkable.map(({ id, name }) => ({ label: name, run: () => link(id, true) })),
    machines.map(({ name }) => ({ label: `Also for these agents on ${name}`, run: () => link(`@${name}`, true) })),
  ];
  const linkInWords = (target: string) => {
    const [runtime, machine] = target.split("@");
    return runtime ? `Given to ${withMachine(runtimeName(runtime), machine)}` : `Goes with their runs to ${machine}`;
  };
  return (
    <li aria-label={name} className="flex flex-col gap-2">
      <div className="flex items-center gap-1">
        <div className="min-w-0 flex-1">
          <p className="truncate font-mono text-xs font-semibold">{name}</p>
          <p className={`text-xs ${info.source ? "text-muted" : "text-warn"}`}>{origin(info)}</p>
        </div>
        <Button look="quiet" disabled={test.isPending || !info.source} onClick={() => void test.mutateAsync()}>
          {test.isPending && <Spinner label="Testing" />} Test
        </Button>
        <Menu groups={offers.filter((group) => group.length > 0)}>
          <Button look="quiet">Link</Button>
        </Menu>
        <Button look="quiet" onClick={onReplace}>
          {storedAt ? "Replace" : "Store"}
        </Button>
        {(storedAt ?? links.length + hosts.length > 0) ? (
          <RemoveButton
            name={name}
            kind="key"
            ifUsed={
              info.source === "environment"
                ? "It stays in the environment, but goes only where you link it or agree to it again."
                : "These will not get it until you store it again."
            }
            consequence="Its value is deleted from the keyring, and can’t be brought back. Its links and hosts go too."
            remove={() => call("removeKey", name).then(refreshSaved)}
          />
        ) : (
          <span className="w-7" />
        )}
      </div>
      <div className="flex flex-wrap gap-1.5 empty:hidden">
        {links.map((id) => (
          <Tag key={id} text={linkInWords(id)} onRemove={() => link(id, false)} />
        ))}
        {providerHost && <Tag text={`May go to ${providerHost}`} />}
        {hosts.map((host) => (
          <Tag
            key={host}
            text={`May go to ${host}`}
            onRemove={() => void call("revokeHost", { name, host }).then(refreshSaved)}
          />
        ))}
      </div>
      {verdict && <Checks checks={[{ ...verdict, name: "Test" }]} />}
    </li>
  );
}

function Tag({ text, onRemove }: { text: string; onRemove?: () => void }) {
  return (
    <span className="flex items-center gap-1 rounded-full bg-selected px-2 py-0.5 text-xs">
      {text}
      {onRemove && (
        <button
          type="button"
          aria-label={`Take back: ${text}`}
          className="rounded-full text-muted hover:text-ink"
          onClick={onRemove}
        >
          <X className="size-3!" />
        </button>
      )}
    </span>
  );
}
