import { useState } from "react";
import TextareaAutosize from "react-textarea-autosize";

interface Props {
  initial: string[];
  placeholder: string;
  onChange: (lines: string[]) => void;
}

/** Edits a list, one item per line. */
export function Lines({ initial, placeholder, onChange }: Props) {
  const [text, setText] = useState(initial.join("\n"));
  return (
    <TextareaAutosize
      spellCheck={false}
      placeholder={placeholder}
      className="field block resize-none py-1.5 font-mono text-xs"
      value={text}
      onChange={({ target: { value } }) => {
        setText(value);
        onChange(value.split("\n").filter((line) => line.trim() !== ""));
      }}
    />
  );
}

type Pairs = Record<string, string>;

/** Edits names with values, such as headers, in which quotes are part of the value. */
export function PairLines({ initial, onChange }: { initial: Pairs; onChange: (pairs: Pairs) => void }) {
  const parse = (line: string): [string, string] => {
    const [, name = "", value = ""] = /^([^=]*)=?(.*)$/s.exec(line) ?? [];
    return [name.trim(), value.trim()];
  };
  return (
    <Lines
      placeholder="NAME=value, one per line"
      initial={Object.entries(initial).map(([name, value]) => `${name}=${value}`)}
      onChange={(lines) => onChange(Object.fromEntries(lines.map(parse)))}
    />
  );
}

/** Edits a list of secrets' names. */
export function KeyLines({ initial = [], onChange }: { initial?: string[]; onChange: (names: string[]) => void }) {
  return (
    <Lines
      placeholder="One per line"
      initial={initial}
      onChange={(names) => onChange(names.map((name) => name.trim()))}
    />
  );
}
