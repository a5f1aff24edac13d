import { useQuery } from "@tanstack/react-query";
import { Bot, Box, Folder, FolderOpen, Gauge } from "lucide-react";
import { call } from "../../api/bridge";
import { reportQuery } from "../../api/queries";
import type { ChatSettings, RuntimeInfo } from "../../api/types";
import { OpenPicker } from "../../components/OpenPicker";
import { Picker, type Choice } from "../../components/Picker";
import { ApiPicker } from "../apis/ApiPicker";
import { ModePicker } from "./ModePicker";
import { useDefaults } from "./settings";
import { useFolders } from "./useFolders";
import { useTargets } from "./useTarget";

const agentsChoice = { value: "", label: "Default", hint: "As set in the agent" };

interface Props {
  runtime: RuntimeInfo;
  settings: ChatSettings;
  /** A session that has started keeps its runtime. */
  started: boolean;
  onChange: (settings: ChatSettings) => void;
  onFolder: (dir: string) => void;
}

/** Shows a picker only for what the runtime can honour. */
export function Pickers({ runtime, settings, started, onChange, onFolder }: Props) {
  const can = runtime.capabilities;
  const { dir, model = "", effort = "" } = settings;
  const defaults = useDefaults(settings);
  const folders = useFolders(dir);
  const targets = useTargets();
  const target = settings.agent ? `saved ${settings.agent}` : runtime.id;
  const changeTarget = (chosen: string) => {
    const next = targets.find(({ value }) => value === chosen);
    if (!next || chosen === target) return;
    onChange({ runtime: next.runtime, agent: next.agent, dir, apis: next.takesApis ? settings.apis : undefined });
  };
  const listed = useQuery(reportQuery(runtime.id, settings.agent)).data?.inspection?.models.items ?? [];
  const models: Choice[] = listed.map(({ id, name }) => ({
    value: id,
    label: name || id,
    hint: name && name.toLowerCase() !== id.toLowerCase() ? id : undefined,
  }));
  if (model && !listed.some(({ id }) => id === model)) {
    models.unshift({
      value: model,
      label: model,
      hint: listed.length > 0 ? `Not in ${runtime.name}’s list` : undefined,
    });
  }
  const effortsOf = (model: string) => {
    const own = listed.find(({ id }) => id === model)?.efforts ?? [];
    return own.length > 0 ? own : runtime.efforts;
  };
  const browse = async () => {
    const chosen = await call("chooseFolder", dir);
    if (chosen) onFolder(chosen);
  };

  return (
    <>
      <Picker label="Runtime" icon={Bot} disabled={started} value={target} choices={targets} onChange={changeTarget} />
      {can.workspace && (
        <OpenPicker
          label="Folder"
          icon={Folder}
          text={folders.find(({ value }) => value === dir)?.label ?? "Folder"}
          prompt="Type a folder’s path"
          value={dir}
          choices={folders}
          onChange={onFolder}
          action={{ content: browseItem, run: () => void browse() }}
        />
      )}
      {can.modelSelection && (
        <OpenPicker
          label="Model"
          icon={Box}
          text={model || "Model"}
          prompt="Type a model’s name"
          value={model}
          choices={[agentsChoice, ...models.filter(({ value }) => value !== "default")]}
          onChange={(model) =>
            onChange({ ...settings, model, effort: effortsOf(model).includes(effort) ? effort : "" })
          }
        />
      )}
      {can.reasoning && effortsOf(model).length > 0 && (
        <Picker
          label="Effort"
          icon={Gauge}
          placeholder="Effort"
          value={effort}
          choices={[agentsChoice, ...effortsOf(model).map((level) => ({ value: level, label: level }))]}
          onChange={(effort) => onChange({ ...settings, effort })}
        />
      )}
      <ModePicker settings={settings} onChange={onChange} />
      {runtime.takesApis && (
        <ApiPicker names={settings.apis} fixed={defaults?.apis} onChange={(apis) => onChange({ ...settings, apis })} />
      )}
    </>
  );
}

const browseItem = (
  <>
    <FolderOpen className="text-muted" /> Browse…
  </>
);
