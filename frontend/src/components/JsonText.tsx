import { useState } from "react";
import TextareaAutosize from "react-textarea-autosize";
import { messageOf } from "../api/bridge";
import { parseExact, stringifyExact } from "../api/json";

interface Props {
  initial: unknown;
  placeholder?: string;
  /** Undefined is an empty field. */
  onChange: (value: unknown) => void;
}

/** Edits a JSON value. While its text is not JSON, the form around it can't be sent. */
export function JsonText({ initial, placeholder = "JSON", onChange }: Props) {
  const [text, setText] = useState(initial === undefined ? "" : stringifyExact(initial, 2));
  const [fault, setFault] = useState("");
  const change = (field: HTMLTextAreaElement) => {
    let message = "";
    try {
      onChange(field.value.trim() ? parseExact(field.value) : undefined);
    } catch (error) {
      message = messageOf(error);
    }
    field.setCustomValidity(message);
    setText(field.value);
    setFault(message);
  };
  return (
    <>
      <TextareaAutosize
        spellCheck={false}
        placeholder={placeholder}
        maxRows={20}
        className="field block resize-none py-1.5 font-mono text-xs invalid:border-bad"
        value={text}
        onChange={({ target }) => change(target)}
      />
      {fault && <span className="text-xs text-bad">{fault}</span>}
    </>
  );
}
