import { useQuery } from "@tanstack/react-query";
import { ArrowUp, Folder, Plus, Server } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/bridge";
import { Button, IconButton } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Picker } from "../../components/Picker";
import { Loading } from "../../components/states";
import { formatCount, visible } from "../../format";
import { MachineContext } from "../../shell/machine";
import type { Location } from "../chat/useFolders";
import { Problem } from "../doctor/fixes/Output";
import { AddMachine } from "./AddMachine";
import { MachineBar } from "./MachineBar";
import { isOutOfReach, useMachineInfo, useMachines } from "./state";

interface Props {
  from: Location;
  /** The machine can't be changed. */
  fixed: boolean;
  onChoose: (location: Location) => void;
  onClose: () => void;
}

const home = "~";

/** Chooses a folder on another machine, where the system's dialog can't look. */
export function FolderBrowser({ from, fixed, onChoose, onClose }: Props) {
  const machines = useMachines();
  const first = from.machine ? from : { machine: machines[0]?.name, dir: "" };
  const [{ machine = "", dir }, setLocation] = useState({ ...first, dir: first.dir || home });
  const [adding, setAdding] = useState(!machine);
  const [typed, setTyped] = useState<string>();
  const info = useMachineInfo(machine);
  const { data, error, isPending } = useQuery({
    queryKey: ["folders", machine, dir],
    queryFn: () => call("listFolders", dir, machine),
    enabled: machine !== "",
    gcTime: 0,
  });
  const go = (dir: string, to = machine) => {
    setTyped(undefined);
    setLocation({ machine: to, dir });
  };
  if (adding) {
    const added = (name?: string) => {
      setAdding(false);
      if (name) go(home, name);
      else if (!machine) onClose();
    };
    return <AddMachine onClose={added} />;
  }
  const choose = () => {
    onClose();
    onChoose({ machine, dir: typed?.trim() ?? data?.dir ?? dir });
  };
  const actions = (
    <>
      {!fixed && (
        <Button look="quiet" className="mr-auto -ml-2" onClick={() => setAdding(true)}>
          <Plus /> Add a machine…
        </Button>
      )}
      <Button onClick={onClose}>Cancel</Button>
      <Button look="primary" disabled={!(typed ?? data)} onClick={choose}>
        Choose this folder
      </Button>
    </>
  );
  return (
    <Dialog
      wide
      title={`Choose a folder on ${machine}`}
      description="The agent runs there, with that machine’s files and sign-ins."
      actions={actions}
      onDismiss={onClose}
    >
      <form
        className="flex items-center gap-1"
        onSubmit={(event) => {
          event.preventDefault();
          if (typed) go(typed.trim());
        }}
      >
        <Picker
          label="Machine"
          icon={Server}
          disabled={fixed}
          value={machine}
          choices={machines.map(({ name }) => ({ value: name, label: name }))}
          onChange={(name) => go(home, name)}
        />
        <input
          aria-label="Path"
          autoFocus
          spellCheck={false}
          className="field min-w-0 flex-1 font-mono text-xs"
          value={typed ?? data?.dir ?? dir}
          onChange={({ target }) => setTyped(target.value)}
        />
        <IconButton label="Parent folder" disabled={!data?.parent} onClick={() => go(data?.parent ?? home)}>
          <ArrowUp />
        </IconButton>
      </form>
      <MachineContext value={machine}>
        <MachineBar />
      </MachineContext>
      <div role="group" aria-label="Folders" className="h-64 min-h-16 overflow-y-auto rounded-lg border p-1">
        {isPending && <Loading />}
        {data?.folders.map(({ name, path }) => (
          <button key={path} type="button" className="popup-item" onClick={() => go(path)}>
            <Folder className="text-muted" /> <span className="truncate">{visible(name)}</span>
          </button>
        ))}
        <div className="p-2 text-muted empty:hidden">
          {data?.folders.length === 0 && "It has no folders inside."}
          {!!data?.more && `And ${formatCount(data.more, "more folder")}. Type a path to open one of those.`}
          {info && !isOutOfReach(info) && <Problem error={error} />}
        </div>
      </div>
    </Dialog>
  );
}
