import { X } from "lucide-react";
import { useState } from "react";
import { call, messageOf } from "../../api/bridge";
import { refreshSessions } from "../../api/queries";
import type { Coverage, Source } from "../../api/types";
import { Button, IconButton } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { formatCount } from "../../format";
import { useRuntimeName, useShortPath } from "../../shell/startup";
import { DeleteExcluded } from "./DeleteExcluded";
import { useSources } from "./useSources";

export function SourcesDialog({ onClose }: { onClose: () => void }) {
  const runtimeName = useRuntimeName();
  const { data, error } = useSources();
  const [kept, setKept] = useState<{ what: string; sessions: number }>();
  const exclude = async (what: string) => {
    const { sessions } = await call("excludeSource", what).finally(refreshSessions);
    setKept(sessions > 0 ? { what, sessions } : undefined);
  };
  const include = async (what: string) => {
    await call("includeSource", what).finally(refreshSessions);
    setKept(undefined);
  };
  const removeOwn = async (what: string) => {
    const { sessions } = await call("removeSource", what).finally(refreshSessions);
    setKept(sessions > 0 ? { what, sessions } : undefined);
  };
  const isExcluded = (agent: Coverage) => data?.excludedRuntimes.includes(agent.runtime) ?? false;
  const isFound = (agent: Coverage) => agent.sessions > 0 || agent.unreadableFiles > 0 || isExcluded(agent);
  const found = data?.agents.filter(isFound) ?? [];
  const others = data?.agents.filter((agent) => !isFound(agent)) ?? [];
  const row = (agent: Coverage) => (
    <li key={agent.runtime}>
      <label className="flex items-center gap-2 px-3 py-2">
        <input
          type="checkbox"
          className="accent-accent"
          checked={!isExcluded(agent)}
          onChange={(event) => void (event.target.checked ? include : exclude)(agent.runtime)}
        />
        <span className="flex-1 font-medium">{runtimeName(agent.runtime)}</span>
        <Yield agent={agent} />
      </label>
      {!isExcluded(agent) && <Problems agent={agent} />}
    </li>
  );
  return (
    <Dialog
      wide
      title="Sources"
      description={error ? messageOf(error) : "Paddock reads your agents’ own transcripts, and never changes them."}
      onDismiss={onClose}
      actions={<Button onClick={onClose}>Done</Button>}
    >
      {found.length > 0 && <ul className="divide-y rounded-lg border">{found.map(row)}</ul>}
      {others.length > 0 && (
        <details>
          <summary className="cursor-pointer text-muted">
            No history found for {formatCount(others.length, "tool")}
          </summary>
          <ul className="mt-2 divide-y rounded-lg border">{others.map(row)}</ul>
        </details>
      )}
      <OwnSources sources={data?.own ?? []} remove={removeOwn} />
      <Folders
        label="Other homes"
        hint="A WSL home, a copy from another machine, or a folder like .claude"
        folders={data?.homes ?? []}
        add={(dir) => call("addHome", dir).finally(refreshSessions)}
        remove={(dir) => call("removeHome", dir).finally(refreshSessions)}
      />
      <Folders
        label="Excluded folders"
        hint="A folder whose sessions are not to be read"
        folders={data?.excludedFolders ?? []}
        warnings={data?.warnings}
        add={exclude}
        remove={include}
      />
      {kept && <DeleteExcluded key={kept.what} {...kept} onDeleted={() => setKept(undefined)} />}
    </Dialog>
  );
}

function OwnSources({ sources, remove }: { sources: Source[]; remove: (name: string) => Promise<void> }) {
  return (
    <section className="space-y-1">
      <h3 className="font-medium">Your own sources</h3>
      {sources.map(({ name, glob }) => (
        <p key={name} className="flex items-center gap-2 wrap-anywhere">
          {name}
          <span className="flex-1 font-mono text-xs text-muted">{glob}</span>
          <IconButton label={`Remove ${name}`} onClick={() => void remove(name)}>
            <X />
          </IconButton>
        </p>
      ))}
      <p className="text-xs text-muted">To read another tool, start from “history-source” in Transforms.</p>
    </section>
  );
}

function Yield({ agent }: { agent: Coverage }) {
  const unreadable = [
    agent.unreadableLines > 0 && formatCount(agent.unreadableLines, "line"),
    agent.unreadableFiles > 0 && formatCount(agent.unreadableFiles, "file"),
  ]
    .filter(Boolean)
    .join(" and ");
  return (
    <span className="text-muted" title={agent.example}>
      {formatCount(agent.sessions, "session")}
      {agent.outlived > 0 && `, ${agent.outlived} no longer on disk`}
      {unreadable && <span className="text-warn"> · {unreadable} unreadable</span>}
    </span>
  );
}

/** Lists what could not be listed, read or understood. */
function Problems({ agent: { problems = [], unreadableFiles } }: { agent: Coverage }) {
  const shortPath = useShortPath();
  if (problems.length === 0) return null;
  return (
    <ul aria-label="Not read" className="max-h-24 overflow-y-auto pr-3 pb-2 pl-8 text-xs text-muted wrap-anywhere">
      {problems.map(({ path, cause }, index) => (
        <li key={index}>
          <span className="font-mono">{shortPath(path)}</span>: {cause}
        </li>
      ))}
      {unreadableFiles > problems.length && <li>And {formatCount(unreadableFiles - problems.length, "more file")}</li>}
    </ul>
  );
}

interface FoldersProps {
  label: string;
  hint: string;
  folders: string[];
  warnings?: Record<string, string>;
  add: (dir: string) => Promise<unknown>;
  remove: (dir: string) => Promise<unknown>;
}

function Folders({ label, hint, folders, warnings, add, remove }: FoldersProps) {
  const shortPath = useShortPath();
  const [typed, setTyped] = useState("");
  const browse = async () => {
    const chosen = await call("chooseFolder", "");
    if (chosen) await add(chosen);
  };
  return (
    <section className="space-y-1">
      <h3 className="font-medium">{label}</h3>
      {folders.map((dir) => (
        <div key={dir}>
          <p className="flex items-center justify-between gap-2 font-mono text-xs wrap-anywhere">
            {shortPath(dir)}
            <IconButton label={`Remove ${shortPath(dir)}`} onClick={() => void remove(dir)}>
              <X />
            </IconButton>
          </p>
          {warnings?.[dir] && (
            <p role="alert" className="text-xs text-warn wrap-anywhere">
              {warnings[dir]}
            </p>
          )}
        </div>
      ))}
      <form
        className="flex items-center gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          void add(typed.trim()).then(() => setTyped(""));
        }}
      >
        <input
          aria-label={label}
          placeholder={hint}
          spellCheck={false}
          className="field"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Button type="submit" disabled={!typed.trim()}>
          Add
        </Button>
        <Button onClick={() => void browse()}>Browse…</Button>
      </form>
    </section>
  );
}
