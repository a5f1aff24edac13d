import { useQuery } from "@tanstack/react-query";
import { Bot, Box, Folder, FolderOpen, Gauge, Shield, ShieldOff } from "lucide-react";
import { call } from "../../api/bridge";
import { reportQuery, useProjects, useSessions } from "../../api/queries";
import type { ChatSettings, RuntimeInfo } from "../../api/types";
import { OpenPicker } from "../../components/OpenPicker";
import { Picker, type Choice } from "../../components/Picker";
import { folderName } from "../../format";
import { useShortPath } from "../../shell/startup";
import { ApiPicker } from "../apis/ApiPicker";
import { modes } from "./modes";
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
  const shortPath = useShortPath();
  const sessions = useSessions(50).data ?? [];
  const can = runtime.capabilities;
  const { dir, model = "", effort = "", permissionMode = "" } = settings;
  const projects = useProjects().data ?? [];
  const nameOf = (path: string) => projects.find(({ folder }) => folder === path)?.name ?? folderName(path);
  const targets = useTargets();
  const target = settings.agent ? `saved ${settings.agent}` : runtime.id;
  const changeTarget = (chosen: string) => {
    const next = targets.find(({ value }) => value === chosen);
    if (next && chosen !== target) onChange({ runtime: next.runtime, agent: next.agent, dir });
  };
  const folders = new Set([dir, ...projects.map(({ folder }) => folder), ...sessions.map((session) => session.cwd)]);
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
          text={nameOf(dir)}
          prompt="Type a folder’s path"
          value={dir}
          choices={[...folders].map((path) => ({ value: path, label: nameOf(path), hint: shortPath(path) }))}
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
      {runtime.permissionModes.length > 0 && (
        <Picker
          label="Permissions"
          icon={permissionMode === "bypass" ? ShieldOff : Shield}
          placeholder="Permissions"
          value={permissionMode}
          choices={modes.filter(({ value }) => !value || runtime.permissionModes.includes(value))}
          onChange={(mode) => onChange({ ...settings, permissionMode: mode || undefined })}
        />
      )}
      {runtime.takesApis && <ApiPicker names={settings.apis} onChange={(apis) => onChange({ ...settings, apis })} />}
    </>
  );
}

const browseItem = (
  <>
    <FolderOpen className="text-muted" /> Browse…
  </>
);
