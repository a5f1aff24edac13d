import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { call, messageOf } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import type { Setting } from "../../api/types";
import { Field } from "../../components/Field";
import { Select } from "../../components/Select";
import { useUnsaved } from "../../shell/unsaved";
import { useChoices } from "./choices";

/** Saves a setting when the user leaves its field, or the screen. */
export function SettingField({ name, value, description }: Setting) {
  const key = name.slice(name.indexOf(".") + 1);
  const choices = useChoices(name);
  const saving = useMutation({
    mutationFn: (value: string) => call("changeSetting", { name, value }),
    onSuccess: refreshSaved,
  });
  const input = useRef<HTMLInputElement>(null);
  const typed = () => input.current?.value ?? value;
  // Go may store the text in another form, such as a path made absolute.
  const isSaved = () => typed() === (saving.isSuccess ? saving.variables : value);
  useUnsaved({ isEdited: () => input.current !== null && !isSaved(), save: () => saving.mutateAsync(typed()) });
  const error = saving.error ? `Not saved. ${messageOf(saving.error)}` : undefined;
  if (choices) {
    const chosen = choices.find((choice) => choice.value === value);
    // The command may have set a value that is not offered here.
    const offered = chosen ? choices : [...choices, { value, label: value }];
    return (
      <Field name={key} hint={chosen?.hint ?? description} error={error}>
        <Select value={value} onChange={saving.mutate}>
          {offered.map((choice) => (
            <option key={choice.value} value={choice.value}>
              {choice.label}
            </option>
          ))}
        </Select>
      </Field>
    );
  }
  const save = () => {
    if (!isSaved()) saving.mutate(typed());
    else if (saving.isError) saving.reset();
  };
  return (
    <Field name={key} hint={saving.isSuccess ? "Saved." : description} error={error}>
      <input
        className="field"
        spellCheck={false}
        defaultValue={value}
        ref={input}
        onBlur={save}
        onKeyDown={({ key }) => key === "Enter" && save()}
      />
    </Field>
  );
}
