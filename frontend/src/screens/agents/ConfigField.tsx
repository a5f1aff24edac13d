import { useState } from "react";
import TextareaAutosize from "react-textarea-autosize";
import { parseNumber, stringifyExact } from "../../api/json";
import { Field } from "../../components/Field";
import { JsonText } from "../../components/JsonText";
import { Lines, PairLines } from "../../components/Lines";
import { Select } from "../../components/Select";
import { TransformInput } from "../../components/TransformInput";
import { VariableLines, type Variables } from "../../components/VariableLines";

/** As much of JSON Schema as the runtimes' configs use. */
export interface ConfigSchema {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  default?: unknown;
  properties?: Record<string, ConfigSchema>;
  required?: string[];
  additionalProperties?: ConfigSchema | false;
}

interface Props {
  name: string;
  schema: ConfigSchema;
  required: boolean;
  error?: string;
  /** Undefined is a key that is left out. */
  value: unknown;
  onChange: (value: unknown) => void;
}

export function ConfigField(props: Props) {
  return (
    <Field name={props.name} required={props.required} hint={props.schema.description} error={props.error}>
      <Control {...props} />
    </Field>
  );
}

const asText = (value: unknown) =>
  value === undefined || value === null ? "" : typeof value === "string" ? value : stringifyExact(value);

/** These keys hold prose or a script. */
const takesLines = (name: string) => /prompt$|^command$/.test(name);

const hasLineBreak = (value: unknown) => typeof value === "string" && /[\r\n]/.test(value);

/** An item with a line break, or a blank one, has no line of its own. */
const fitsALine = (item: unknown) => typeof item === "string" && item.trim() !== "" && !hasLineBreak(item);

function Control({ name, schema, value, onChange }: Props) {
  const [initial] = useState(value);
  const types = [schema.type ?? "string"].flat();
  const placeholder = asText(schema.default);
  if (name.endsWith("transform")) return <TransformInput value={asText(value)} onChange={onChange} />;
  if (schema.enum) {
    return (
      <Select value={asText(value)} onChange={(option) => onChange(option || undefined)}>
        <option value="">{placeholder ? `Default (${placeholder})` : "Default"}</option>
        {schema.enum.filter(Boolean).map((option) => (
          <option key={asText(option)}>{asText(option)}</option>
        ))}
      </Select>
    );
  }
  if (types.includes("boolean")) {
    return (
      <input
        type="checkbox"
        className="mt-2.5 accent-accent"
        checked={(value ?? schema.default) === true}
        onChange={({ target }) => onChange(target.checked === (schema.default ?? false) ? undefined : target.checked)}
      />
    );
  }
  if (types.includes("object") && !schema.additionalProperties) return <JsonText initial={value} onChange={onChange} />;
  if (types.includes("array")) {
    if (Array.isArray(initial) && !initial.every(fitsALine)) return <JsonText initial={value} onChange={onChange} />;
    return (
      <Lines
        placeholder="One a line"
        initial={Array.isArray(value) ? value.map(asText) : [asText(value)]}
        onChange={(lines) => onChange(lines.length > 0 ? lines : undefined)}
      />
    );
  }
  if (types.includes("object")) {
    const change = (pairs: Variables) => onChange(Object.keys(pairs).length > 0 ? pairs : undefined);
    if (name === "env") return <VariableLines initial={(value ?? {}) as Variables} onChange={change} />;
    if (!Object.values(initial ?? {}).every(fitsALine)) return <JsonText initial={value} onChange={onChange} />;
    return <PairLines initial={(value ?? {}) as Record<string, string>} onChange={change} />;
  }
  if (takesLines(name) || hasLineBreak(initial)) {
    return (
      <TextareaAutosize
        spellCheck={false}
        maxRows={20}
        placeholder={placeholder}
        className="field block resize-none py-1.5"
        defaultValue={asText(value)}
        onChange={({ target }) => onChange(target.value || undefined)}
      />
    );
  }
  // What is no number stays text, for Go to refuse by name.
  const numeric = types.includes("number") || types.includes("integer");
  const parse = (text: string) => (text === "" ? undefined : numeric ? (parseNumber(text) ?? text) : text);
  return (
    <span className="flex items-center gap-3 *:border-inherit border-line-strong">
      <input
        key={String(value === null)} // “No key” clears it.
        className="field"
        spellCheck={false}
        disabled={value === null}
        placeholder={placeholder}
        defaultValue={asText(value)}
        onChange={({ target }) => onChange(parse(target.value))}
      />
      {name.endsWith("_env") && types.includes("null") && (
        <label className="flex items-center gap-1.5 whitespace-nowrap">
          <input
            type="checkbox"
            className="accent-accent"
            checked={value === null}
            onChange={({ target }) => onChange(target.checked ? null : undefined)}
          />
          No key
        </label>
      )}
    </span>
  );
}
