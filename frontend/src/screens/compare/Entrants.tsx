import { Bot, Box, Plus, Server, X } from "lucide-react";
import type { RuntimeInfo } from "../../api/types";
import { Button, IconButton } from "../../components/Button";
import { OpenPicker } from "../../components/OpenPicker";
import { Picker } from "../../components/Picker";
import { MachineContext, machineName } from "../../shell/machine";
import { FolderPicker } from "../chat/FolderPicker";
import { Readiness } from "../chat/Readiness";
import { useModels } from "../chat/useModels";
import { useTarget, useTargets } from "../chat/useTarget";
import { useMachines } from "../machines/state";
import { mostEntrants, settingsOf, type Entrant } from "./form";

interface Props {
  entrants: Entrant[];
  dir: string;
  onChange: (entrants: Entrant[]) => void;
}

/** The agents of a new comparison. The same one may come twice. */
export function Entrants({ entrants, dir, onChange }: Props) {
  const last = entrants.at(-1);
  return (
    <div>
      <ul aria-label="Agents" className="divide-y rounded-lg border">
        {entrants.map((entrant, index) => (
          <li key={index} className="flex items-center gap-1 p-1">
            <Row entrant={entrant} dir={dir} onChange={(changed) => onChange(entrants.with(index, changed))} />
            <IconButton
              label={`Remove agent ${index + 1}`}
              className="ml-auto"
              disabled={entrants.length === 1}
              onClick={() => onChange(entrants.toSpliced(index, 1))}
            >
              <X />
            </IconButton>
          </li>
        ))}
      </ul>
      {last && entrants.length < mostEntrants && (
        <Button look="quiet" className="mt-1" onClick={() => onChange([...entrants, { ...last, model: undefined }])}>
          <Plus /> Add an agent or a model
        </Button>
      )}
    </div>
  );
}

interface RowProps {
  entrant: Entrant;
  dir: string;
  onChange: (entrant: Entrant) => void;
}

function Row({ entrant, dir, onChange }: RowProps) {
  const targets = useTargets();
  const runtime = useTarget(settingsOf(entrant, dir));
  const choose = (chosen: string) => {
    const target = targets.find(({ value }) => value === chosen);
    if (target) onChange({ ...entrant, runtime: target.runtime, agent: target.agent, model: undefined });
  };
  const value = entrant.agent ? `saved ${entrant.agent}` : entrant.runtime;
  return (
    <MachineContext value={entrant.machine ?? ""}>
      <Picker label="Agent" icon={Bot} value={value} choices={targets} onChange={choose} />
      {runtime?.capabilities.modelSelection && (
        <ModelPicker runtime={runtime} entrant={entrant} dir={dir} onChange={onChange} />
      )}
      <Whereabouts entrant={entrant} onChange={onChange} />
      {runtime && (
        <div className="min-w-0 flex-1 px-2">
          <Readiness runtime={runtime} agent={entrant.agent} />
        </div>
      )}
    </MachineContext>
  );
}

/** It is left out while there is no other machine. */
function Whereabouts({ entrant, onChange }: Omit<RowProps, "dir">) {
  const { machine = "", farDir = "" } = entrant;
  const names = useMachines().map(({ name }) => name);
  if (names.length === 0) return null;
  return (
    <>
      <Picker
        label="Machine"
        icon={Server}
        value={machine}
        choices={["", ...names].map((value) => ({ value, label: machineName(value) }))}
        onChange={(machine) => onChange({ ...entrant, machine, farDir: undefined })}
      />
      {machine && (
        <FolderPicker
          fixed
          location={{ dir: farDir, machine }}
          onChange={({ dir }) => onChange({ ...entrant, farDir: dir })}
        />
      )}
    </>
  );
}

function ModelPicker({ runtime, entrant, dir, onChange }: RowProps & { runtime: RuntimeInfo }) {
  const { modelName, models } = useModels("", runtime, settingsOf(entrant, dir));
  return (
    <OpenPicker
      label="Model"
      icon={Box}
      text={modelName}
      prompt="Type a model’s name"
      value={entrant.model ?? ""}
      choices={models}
      onChange={(model) => onChange({ ...entrant, model })}
    />
  );
}
