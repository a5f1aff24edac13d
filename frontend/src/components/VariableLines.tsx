import { useState } from "react";
import { flushSync } from "react-dom";
import TextareaAutosize from "react-textarea-autosize";
import { call, messageOf } from "../api/bridge";
import { trackReading, useLatest } from "./fields";

/** Null unsets a variable. */
export type Variables = Record<string, string | null>;

/** Writes a value so that a .env file reads it back the same. */
function quoted(value: string) {
  if (!/^['"“‘]|^\s|\s$|\s#|[\r\n$`]/.test(value)) return value;
  if (!value.includes("\r")) return `'${value.replaceAll("'", "'\\''")}'`;
  return `"${value.replace(/["\\$`]/g, "\\$&").replaceAll("\r", "\\r")}"`; // A text area holds no CR.
}

const textOf = (variables: Variables) =>
  Object.entries(variables)
    .map(([name, value]) => (value === null ? name : `${name}=${quoted(value)}`))
    .join("\n");

/** Edits variables as a .env file has them. While its text can't be read, the form around it can't be sent. */
export function VariableLines({ initial, onChange }: { initial: Variables; onChange: (variables: Variables) => void }) {
  const [text, setText] = useState(() => textOf(initial));
  const [fault, setFault] = useState("");
  const latestOnChange = useLatest(onChange);
  const read = async (field: HTMLTextAreaElement) => {
    const typed = field.value;
    let message = "";
    field.setCustomValidity("");
    const variables = await call("parseVariables", typed).catch((error: unknown) => {
      message = messageOf(error);
    });
    if (field.value !== typed) return;
    field.setCustomValidity(message);
    flushSync(() => {
      setFault(message);
      if (variables) latestOnChange.current(variables);
    });
  };
  return (
    <>
      <TextareaAutosize
        spellCheck={false}
        placeholder="NAME=value, one per line, as in a .env file"
        className="field block resize-none py-1.5 font-mono text-xs invalid:border-bad"
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          trackReading(read(target));
        }}
      />
      {fault && <span className="text-xs text-bad">{fault}</span>}
    </>
  );
}
