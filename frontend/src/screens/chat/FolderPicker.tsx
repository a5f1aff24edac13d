import { Folder, FolderOpen, Server } from "lucide-react";
import { call } from "../../api/bridge";
import { OpenPicker } from "../../components/OpenPicker";
import { addressOf } from "../../shell/machine";
import { useMachines } from "../machines/state";
import { useMachineDialog } from "../machines/useMachineDialog";
import { useFolders, type Location } from "./useFolders";

interface Props {
  location: Location;
  /** The machine can't be changed, as in a session that has started. */
  fixed?: boolean;
  disabled?: boolean;
  onChange: (location: Location) => void;
}

/** Picks a folder on this computer or on another machine. One that is typed names its machine as scp does. */
export function FolderPicker({ location, fixed = false, disabled, onChange }: Props) {
  const { dir, machine = "" } = location;
  const machines = useMachines();
  const folders = useFolders(location).filter((folder) => !fixed || (folder.machine ?? "") === machine);
  const { open, dialog } = useMachineDialog();
  const value = addressOf(dir, machine);
  const choose = (typed: string) => {
    const listed = folders.find(({ value }) => value === typed);
    const names = fixed ? [machine] : machines.map(({ name }) => name);
    const named = names.find((name) => name && typed.startsWith(`${name}:`));
    if (listed) onChange({ dir: listed.dir, machine: listed.machine });
    else if (named) onChange({ dir: typed.slice(named.length + 1) || "~", machine: named });
    else onChange({ dir: typed, machine: fixed ? location.machine : undefined });
  };
  const browseHere = async () => {
    const chosen = await call("chooseFolder", machine ? "" : dir);
    if (chosen) onChange({ dir: chosen, machine: undefined });
  };
  const here = { icon: FolderOpen, label: "Browse…", run: () => void browseHere() };
  const there = {
    icon: Server,
    label: fixed ? `Browse ${machine}…` : "On another machine…",
    run: () => open({ kind: "browse", from: location, fixed, onChoose: onChange }),
  };
  const example = fixed ? undefined : machines[0]?.name;
  return (
    <>
      <OpenPicker
        label="Folder"
        icon={machine ? Server : Folder}
        text={folders.find((folder) => folder.value === value)?.label ?? "Choose a folder"}
        prompt={example ? `Type a folder’s path, or ${example}:path` : "Type a folder’s path"}
        disabled={disabled}
        value={value}
        choices={folders}
        onChange={choose}
        actions={fixed ? [machine ? there : here] : [here, there]}
      />
      {dialog}
    </>
  );
}
