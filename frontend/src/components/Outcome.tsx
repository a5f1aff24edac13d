import { messageOf } from "../api/bridge";

/** What a trial gave: its error, or else its value. */
export function Outcome({ label, value, error }: { label: string; value?: string; error?: unknown }) {
  return (
    <output aria-label={label} className={`code block overflow-y-auto ${error ? "text-bad" : ""}`}>
      {error ? messageOf(error) : value}
    </output>
  );
}
