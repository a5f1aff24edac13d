import { Bot, Box, Gauge } from "lucide-react";
import type { ChatSettings, RuntimeInfo } from "../../api/types";
import { OpenPicker } from "../../components/OpenPicker";
import { Picker } from "../../components/Picker";
import { ApiPicker } from "../apis/ApiPicker";
import { AccountPicker } from "./AccountPicker";
import { FolderPicker } from "./FolderPicker";
import { HistorySwitch } from "./HistorySwitch";
import { ModePicker } from "./ModePicker";
import { useDefaults } from "./settings";
import type { Location } from "./useFolders";
import { useModels } from "./useModels";
import { useTargets } from "./useTarget";

interface Props {
  /** It is empty in a new chat. A session that has started keeps its runtime. */
  sessionId: string;
  runtime: RuntimeInfo;
  settings: ChatSettings;
  onChange: (settings: ChatSettings) => void;
  onFolder: (location: Location) => void;
}

/** Shows a picker only for what the runtime can honour. */
export function Pickers({ sessionId, runtime, settings, onChange, onFolder }: Props) {
  const can = runtime.capabilities;
  const { dir, machine, model = "", effort = "" } = settings;
  const defaults = useDefaults(settings);
  const targets = useTargets();
  const target = settings.agent ? `saved ${settings.agent}` : runtime.id;
  const changeTarget = (chosen: string) => {
    const next = targets.find(({ value }) => value === chosen);
    if (!next || chosen === target) return;
    const tools = next.takesApis ? { apis: settings.apis, history: settings.history } : {};
    onChange({ runtime: next.runtime, agent: next.agent, dir, machine, ...tools });
  };
  const { modelName, models, effortName, efforts, effortsOf } = useModels(sessionId, runtime, settings);

  return (
    <>
      <Picker
        label="Agent"
        icon={Bot}
        disabled={!!sessionId}
        value={target}
        choices={sessionId ? [{ value: target, label: settings.agent ?? runtime.name }] : targets}
        onChange={changeTarget}
      />
      <AccountPicker settings={settings} disabled={!!sessionId} onChange={onChange} />
      {can.workspace && <FolderPicker location={{ dir, machine }} fixed={!!sessionId} onChange={onFolder} />}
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
