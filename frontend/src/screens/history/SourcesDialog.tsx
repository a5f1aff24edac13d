import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { useState } from "react";
import { call, messageOf } from "../../api/bridge";
import { refreshSessions } from "../../api/queries";
import type { Coverage } from "../../api/types";
import { Button, IconButton } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { formatCount } from "../../format";
import { useRuntimeName, useShortPath } from "../../shell/startup";

export function SourcesDialog({ onClose }: { onClose: () => void }) {
  const runtimeName = useRuntimeName();
  const { data, error } = useQuery({ queryKey: ["sessions", "sources"], queryFn: () => call("historySources", null) });
  const [kept, setKept] = useState<{ what: string; count: number }>();
  const exclude = async (what: string, remove = false) => {
    const count = await call("excludeSource", { what, remove }).finally(refreshSessions);
    setKept(count > 0 && !remove ? { what, count } : undefined);
  };
  const include = async (what: string) => {
    await call("includeSource", what).finally(refreshSessions);
    setKept(undefined);
  };
  return (
    <Dialog
      wide
      title="Sources"
      description={error ? messageOf(error) : "Paddock reads your agents’ own transcripts, and never changes them."}
      onDismiss={onClose}
      actions={<Button onClick={onClose}>Done</Button>}
    >
      <ul className="divide-y rounded-lg border">
        {data?.agents.map((agent) => (
          <li key={agent.runtime}>
            <label className="flex items-center gap-2 px-3 py-2">
              <input
                type="checkbox"
                className="accent-accent"
                checked={!data.excludedRuntimes.includes(agent.runtime)}
                onChange={(event) => void (event.target.checked ? include : exclude)(agent.runtime)}
              />
              <span className="flex-1 font-medium">{runtimeName(agent.runtime)}</span>
              <Yield agent={agent} />
            </label>
          </li>
        ))}
      </ul>
      <Folders
        label="Other homes"
        hint="A WSL distribution’s home, or a copy from another machine"
        folders={data?.homes ?? []}
        add={(dir) => call("addHome", dir).finally(refreshSessions)}
        remove={(dir) => call("removeHome", dir).finally(refreshSessions)}
      />
      <Folders
        label="Excluded folders"
        hint="A folder whose sessions are not to be read"
        folders={data?.excludedFolders ?? []}
        add={exclude}
        remove={include}
      />
      {kept && (
        <p role="status" className="flex items-center gap-3 rounded-lg border bg-panel py-2 pr-2 pl-3">
          <span className="flex-1 wrap-anywhere">
            Paddock still keeps {formatCount(kept.count, "session")} from {runtimeName(kept.what)}.
          </span>
          <Button look="danger" onClick={() => void exclude(kept.what, true)}>
            Delete from Paddock
          </Button>
        </p>
      )}
    </Dialog>
  );
}

function Yield({ agent }: { agent: Coverage }) {
  return (
    <span className="text-muted" title={agent.example}>
      {formatCount(agent.sessions, "session")}
      {agent.outlived > 0 && `, ${agent.outlived} no longer on disk`}
      {agent.example && (
        <span className="text-warn">
          {" "}
          · {formatCount(agent.unreadableLines, "line")} and {formatCount(agent.unreadableFiles, "file")} unreadable
        </span>
      )}
    </span>
  );
}

interface FoldersProps {
  label: string;
  hint: string;
  folders: string[];
  add: (dir: string) => Promise<unknown>;
  remove: (dir: string) => Promise<unknown>;
}

function Folders({ label, hint, folders, add, remove }: FoldersProps) {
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
        <p key={dir} className="flex items-center justify-between gap-2 font-mono text-xs wrap-anywhere">
          {shortPath(dir)}
          <IconButton label={`Remove ${shortPath(dir)}`} onClick={() => void remove(dir)}>
            <X />
          </IconButton>
        </p>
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
