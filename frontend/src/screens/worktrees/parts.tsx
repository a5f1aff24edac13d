// What the dialogs about a worktree share.

import { messageOf } from "../../api/bridge";
import { visible } from "../../format";

const mostShown = 200;

export function Paths({ label, paths }: { label: string; paths: string[] }) {
  if (paths.length === 0) return null;
  return (
    <ul
      aria-label={label}
      tabIndex={0}
      className="max-h-48 shrink-0 overflow-y-auto rounded-lg border bg-panel px-3 py-2 font-mono text-xs wrap-anywhere"
    >
      {paths.slice(0, mostShown).map((path) => (
        <li key={path}>{visible(path)}</li>
      ))}
      {paths.length > mostShown && <li className="text-muted">and {paths.length - mostShown} more</li>}
    </ul>
  );
}

export function Notes({ notes = [] }: { notes?: string[] }) {
  return notes.map((note) => (
    <p key={note} className="text-xs text-muted wrap-anywhere">
      {note}
    </p>
  ));
}

export function Problem({ error }: { error: Error | null }) {
  if (!error) return null;
  return (
    <p role="alert" className="whitespace-pre-wrap text-bad wrap-anywhere">
      {messageOf(error)}
    </p>
  );
}

export function MessageField({ value, onChange }: { value: string; onChange: (message: string) => void }) {
  return (
    <input
      className="field"
      aria-label="Commit message"
      placeholder="Commit message (by default, the session’s title)"
      value={value}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
