import { Shield, ShieldOff } from "lucide-react";
import type { ChatSettings, PermissionMode } from "../../api/types";
import { Picker, type Choice } from "../../components/Picker";
import { modes } from "./modes";
import { useDefaults } from "./settings";

const labelOf = (mode: PermissionMode) => modes.find(({ value }) => value === mode)?.label ?? mode;

/** Its button names the mode that the next message will run in, also where that is the default. */
export function ModePicker({ settings, onChange }: { settings: ChatSettings; onChange: (s: ChatSettings) => void }) {
  const defaults = useDefaults(settings);
  if (!defaults?.mode) return null;
  const usual = labelOf(defaults.mode);
  const bypass = (settings.permissionMode ?? defaults.mode) === "bypass";
  const choices: Choice<PermissionMode | "">[] = [
    { value: "", label: `Default (${usual})`, hint: "From Settings, or the agent’s own settings" },
    ...modes.filter(({ value }) => value && defaults.modes.includes(value)),
  ];
  return (
    <span className={bypass ? "contents *:bg-bad/12 *:font-medium *:text-bad!" : "contents"}>
      <Picker
        label="Permissions"
        icon={bypass ? ShieldOff : Shield}
        placeholder={usual}
        value={settings.permissionMode ?? ""}
        choices={choices}
        onChange={(mode) => onChange({ ...settings, permissionMode: mode || undefined })}
      />
    </span>
  );
}

/** Says so while a turn runs in another mode than the picker shows. */
export function OldModeNote({ running, settings }: { running: PermissionMode; settings: ChatSettings }) {
  const defaults = useDefaults(settings);
  const next = settings.permissionMode ?? defaults?.mode;
  if (!next || next === running) return null;
  return (
    <p role="status" className={`shrink-0 px-3 text-xs ${running === "bypass" ? "text-bad" : "text-warn"}`}>
      This turn still runs in {labelOf(running)} mode. {labelOf(next)} mode starts with your next message.
    </p>
  );
}
