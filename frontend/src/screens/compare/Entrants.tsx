import { Bot, Box, Plus, X } from "lucide-react";
import type { RuntimeInfo } from "../../api/types";
import { Button, IconButton } from "../../components/Button";
import { OpenPicker } from "../../components/OpenPicker";
import { Picker } from "../../components/Picker";
import { Readiness } from "../chat/Readiness";
import { useModels } from "../chat/useModels";
import { useTarget, useTargets } from "../chat/useTarget";
import { mostEntrants, type Entrant } from "./form";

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
  const runtime = useTarget({ ...entrant, dir });
  const choose = (chosen: string) => {
    const target = targets.find(({ value }) => value === chosen);
    if (target) onChange({ runtime: target.runtime, agent: target.agent });
  };
  const value = entrant.agent ? `saved ${entrant.agent}` : entrant.runtime;
  return (
    <>
      <Picker label="Agent" icon={Bot} value={value} choices={targets} onChange={choose} />
      {runtime?.capabilities.modelSelection && (
        <ModelPicker runtime={runtime} entrant={entrant} dir={dir} onChange={onChange} />
      )}
      {runtime && (
        <div className="min-w-0 flex-1 px-2">
          <Readiness runtime={runtime} agent={entrant.agent} />
        </div>
      )}
    </>
  );
}

function ModelPicker({ runtime, entrant, dir, onChange }: RowProps & { runtime: RuntimeInfo }) {
  const { modelName, models } = useModels("", runtime, { ...entrant, dir });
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
