import TextareaAutosize from "react-textarea-autosize";
import type { Definition, PermissionMode, RuntimeInfo } from "../../api/types";
import { Field } from "../../components/Field";
import { Lines } from "../../components/Lines";
import { Select } from "../../components/Select";
import { modes } from "../chat/modes";
import { ConfigField } from "./ConfigField";

export const behaviourKeys = ["system_prompt", "effort", "permission_mode", "allowed_tools"];

interface Props {
  runtime: RuntimeInfo | undefined;
  /** The keys of the runtime's config. Where one has a field's name, the form has that field already. */
  configKeys: string[];
  initial: Definition;
  definition: Definition;
  errorOf: (field: string) => string | undefined;
  change: (changes: Partial<Definition>) => void;
}

/** How the agent behaves. A field shows if the runtime takes it, or if an imported file has set it. */
export function BehaviourFields({ runtime, configKeys, initial, definition, errorOf, change }: Props) {
  const can = runtime?.capabilities;
  const shows = (key: keyof Definition, taken = false) =>
    initial[key] !== undefined || (taken && !configKeys.includes(key));
  const mode = definition.permission_mode ?? "";
  const offered = modes.filter(({ value }) => value && (value === mode || runtime?.permissionModes.includes(value)));
  return (
    <>
      {shows("system_prompt", can?.systemPrompt) && (
        <Field name="system_prompt" error={errorOf("system_prompt")} hint="Added to the agent’s own, in every run.">
          <TextareaAutosize
            minRows={2}
            maxRows={20}
            className="field block resize-none py-1.5"
            value={definition.system_prompt ?? ""}
            onChange={({ target }) => change({ system_prompt: target.value || undefined })}
          />
        </Field>
      )}
      {shows("effort", can?.reasoning) && (
        <ConfigField
          name="effort"
          schema={{
            description: "How hard the model reasons, unless a run chooses otherwise.",
            enum: runtime?.efforts.length ? [...new Set([...runtime.efforts, initial.effort])] : undefined,
          }}
          required={false}
          error={errorOf("effort")}
          value={definition.effort}
          onChange={(effort) => change({ effort: effort as string | undefined })}
        />
      )}
      {shows("permission_mode", offered.length > 0) && (
        <Field
          name="permission_mode"
          error={errorOf("permission_mode")}
          hint={offered.find(({ value }) => value === mode)?.hint ?? "The mode in Settings, or the agent’s own."}
        >
          <Select
            value={mode}
            onChange={(chosen) => change({ permission_mode: (chosen || undefined) as PermissionMode | undefined })}
          >
            <option value="">Default</option>
            {offered.map(({ value, label }) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </Select>
        </Field>
      )}
      {shows("allowed_tools", can?.permissions) && (
        <Field name="allowed_tools" error={errorOf("allowed_tools")} hint="Rules for what it may do without asking.">
          <Lines
            placeholder="One per line, such as Bash(git diff *)"
            initial={initial.allowed_tools ?? []}
            onChange={(rules) => change({ allowed_tools: rules.map((rule) => rule.trim()) })}
          />
        </Field>
      )}
    </>
  );
}
