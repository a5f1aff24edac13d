import type { ReactNode } from "react";
import { keyInWords } from "../format";

/** A field has a label, or the name of its key in a file, from which the label is made. */
type Props = ({ label: string; name?: never } | { name: string; label?: never }) & {
  required?: boolean;
  hint?: string;
  error?: string;
  children: ReactNode;
};

/** Labels the control inside it. An error takes the place of the hint. */
export function Field({ name, label = keyInWords(name ?? ""), required, hint, error, children }: Props) {
  return (
    <label className="grid grid-cols-[9rem_minmax(0,1fr)] gap-x-3 gap-y-1">
      <span title={name} className="py-1.5 font-medium wrap-anywhere">
        {label}
        {required && " *"}
      </span>
      <span className={error && "*:border-bad!"}>{children}</span>
      {(error ?? hint) && (
        <span
          role={error && "alert"}
          className={`col-start-2 text-xs wrap-anywhere ${error ? "text-bad" : "text-muted"}`}
        >
          {error ?? hint}
        </span>
      )}
    </label>
  );
}

interface NameProps {
  value: string;
  /** The thing exists already, so it keeps its name. */
  saved: boolean;
  error?: string;
  onChange: (name: string) => void;
}

/** The first field of a saved thing's form. */
export function NameField({ value, saved, error, onChange }: NameProps) {
  return (
    <Field name="name" error={error}>
      <input
        className="field"
        autoFocus
        disabled={saved}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </Field>
  );
}
