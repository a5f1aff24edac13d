import { useMutation } from "@tanstack/react-query";
import { call, messageOf } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import type { Setting } from "../../api/types";
import { Field } from "../../components/Field";
import { Select } from "../../components/Select";
import { modes } from "../chat/modes";

/** Saves a setting when the user leaves its field. */
export function SettingField({ name, value, description }: Setting) {
  const key = name.slice(name.indexOf(".") + 1);
  const saving = useMutation({
    mutationFn: (value: string) => call("changeSetting", { name, value }),
    onSuccess: refreshSaved,
  });
  const error = saving.error ? `Not saved. ${messageOf(saving.error)}` : undefined;
  if (name === "permission_mode") {
    return (
      <Field name={key} hint={modes.find((mode) => mode.value === value)?.hint} error={error}>
        <Select value={value} onChange={saving.mutate}>
          {modes.map((mode) => (
            <option key={mode.value} value={mode.value}>
              {mode.label}
            </option>
          ))}
        </Select>
      </Field>
    );
  }
  const save = ({ value: typed }: HTMLInputElement) => (typed === value ? saving.reset() : saving.mutate(typed));
  return (
    <Field name={key} hint={saving.isSuccess ? "Saved." : description} error={error}>
      <input
        className="field"
        spellCheck={false}
        defaultValue={value}
        onBlur={({ target }) => save(target)}
        onKeyDown={({ key, currentTarget }) => key === "Enter" && save(currentTarget)}
      />
    </Field>
  );
}
