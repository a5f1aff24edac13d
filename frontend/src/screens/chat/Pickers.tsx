import { Bot, Box, Folder, FolderOpen, Gauge } from "lucide-react";
import { call } from "../../api/bridge";
import type { ChatSettings, RuntimeInfo } from "../../api/types";
import { OpenPicker } from "../../components/OpenPicker";
import { Picker } from "../../components/Picker";
import { ApiPicker } from "../apis/ApiPicker";
import { AccountPicker } from "./AccountPicker";
import { HistorySwitch } from "./HistorySwitch";
import { ModePicker } from "./ModePicker";
import { useDefaults } from "./settings";
import { useFolders } from "./useFolders";
import { useModels } from "./useModels";
import { useTargets } from "./useTarget";

interface Props {
  /** It is empty in a new chat. A session that has started keeps its runtime. */
  sessionId: string;
  runtime: RuntimeInfo;
  settings: ChatSettings;
  onChange: (settings: ChatSettings) => void;
  onFolder: (dir: string) => void;
}

/** Shows a picker only for what the runtime can honour. */
export function Pickers({ sessionId, runtime, settings, onChange, onFolder }: Props) {
  const can = runtime.capabilities;
  const { dir, model = "", effort = "" } = settings;
  const defaults = useDefaults(settings);
  const folders = useFolders(dir);
  const targets = useTargets();
  const target = settings.agent ? `saved ${settings.agent}` : runtime.id;
  const changeTarget = (chosen: string) => {
    const next = targets.find(({ value }) => value === chosen);
    if (!next || chosen === target) return;
    const tools = next.takesApis ? { apis: settings.apis, history: settings.history } : {};
    onChange({ runtime: next.runtime, agent: next.agent, dir, ...tools });
  };
  const { modelName, models, effortName, efforts, effortsOf } = useModels(sessionId, runtime, settings);
  const browse = async () => {
    const chosen = await call("chooseFolder", dir);
    if (chosen) onFolder(chosen);
  };

  return (
    <>
      <Picker
        label="Runtime"
        icon={Bot}
        disabled={!!sessionId}
        value={target}
        choices={targets}
        onChange={changeTarget}
      />
      <AccountPicker settings={settings} disabled={!!sessionId} onChange={onChange} />
      {can.workspace && (
        <OpenPicker
          label="Folder"
          icon={Folder}
          text={folders.find(({ value }) => value === dir)?.label ?? "Choose a folder"}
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
          text={modelName}
          prompt="Type a model’s name"
          value={model}
          choices={models}
          onChange={(model) =>
            onChange({ ...settings, model, effort: effortsOf(model).includes(effort) ? effort : "" })
          }
        />
      )}
      {can.reasoning && efforts.length > 0 && (
        <Picker
          label="Effort"
          icon={Gauge}
          placeholder={effortName}
          value={effort}
          choices={efforts}
          onChange={(effort) => onChange({ ...settings, effort })}
        />
      )}
      <ModePicker settings={settings} onChange={onChange} />
      {runtime.takesApis && (
        <ApiPicker names={settings.apis} fixed={defaults?.apis} onChange={(apis) => onChange({ ...settings, apis })} />
      )}
      {runtime.takesApis && (
        <HistorySwitch on={!!settings.history} onChange={(history) => onChange({ ...settings, history })} />
      )}
    </>
  );
}

const browseItem = (
  <>
    <FolderOpen className="text-muted" /> Browse…
  </>
);
