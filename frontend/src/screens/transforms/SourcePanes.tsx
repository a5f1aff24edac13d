import { useMutation } from "@tanstack/react-query";
import { call, messageOf } from "../../api/bridge";
import { refreshSessions } from "../../api/queries";
import type { SourcePreview } from "../../api/types";
import { Button } from "../../components/Button";
import { formatCount, formatTokens } from "../../format";
import type { TransformDraft } from "../../shell/memory";
import { useShortPath } from "../../shell/startup";
import { useSources } from "../history/useSources";
import { Pane } from "./Pane";

/** Takes the files of a history source, and adds the source once its transform is saved. */
export function SourceFiles({ draft, onChange }: { draft: TransformDraft; onChange: (glob: string) => void }) {
  const { glob = "", saved, source } = draft;
  const added = useSources().data?.own?.find(({ transform }) => transform === saved?.name);
  const name = added?.name ?? saved?.name.toLowerCase().replace(/[^a-z0-9]+/g, "-") ?? "";
  const adding = useMutation({
    mutationFn: () => call("addSource", { name, glob, transform: saved?.name ?? "", replace: added !== undefined }),
    onSuccess: refreshSessions,
  });
  const isSaved = saved !== undefined && saved.source === source;
  const isCurrent = added !== undefined && (added.glob === glob || adding.isSuccess);
  const hint = isCurrent
    ? `History reads these files as “${name}”.`
    : isSaved
      ? `Their sessions will be in History as “${name}”.`
      : "Save the transform, and then add it as a source.";
  return (
    <Pane title="Files" className="shrink-0">
      <div className="space-y-1.5 p-3">
        <div className="flex items-center gap-2">
          <input
            aria-label="Files"
            placeholder="~/.mytool/**/*.jsonl"
            spellCheck={false}
            className="field font-mono"
            value={glob}
            onChange={({ target }) => {
              adding.reset();
              onChange(target.value);
            }}
          />
          <Button disabled={!isSaved || isCurrent || !glob.trim()} onClick={() => adding.mutate()}>
            {added ? "Update source" : "Add source"}
          </Button>
        </div>
        <p role={adding.error ? "alert" : "status"} className={`text-xs ${adding.error ? "text-bad" : "text-muted"}`}>
          {adding.error ? messageOf(adding.error) : hint}
        </p>
      </div>
    </Pane>
  );
}

/** The session that a transform makes of the newest file. */
export function SessionPreview({ preview }: { preview?: SourcePreview }) {
  const shortPath = useShortPath();
  if (!preview?.files) {
    const text = preview ? "No file matches." : "Name the files that each hold a session, to see the newest here.";
    return <p className="p-3 text-muted">{text}</p>;
  }
  const { files, path, title, cwd, count, messages, tokens } = preview;
  const facts = [
    cwd ? shortPath(cwd) : "folder unknown",
    formatCount(count, "message"),
    tokens > 0 ? `${formatTokens(tokens)} tokens` : "tokens unknown",
  ];
  return (
    <div role="region" aria-label="Preview" className="space-y-2 overflow-y-auto p-3 wrap-anywhere">
      <header>
        {title && <h3 className="font-medium">{title}</h3>}
        <p className="text-xs text-muted">
          {shortPath(path)}
          {files > 1 && `, the newest of ${formatCount(files, "file")}`}
        </p>
        <p className="text-xs text-muted">{facts.join(" · ")}</p>
      </header>
      <dl className="grid grid-cols-[fit-content(7rem)_minmax(0,1fr)] items-baseline gap-x-3 gap-y-1.5">
        {messages.map(({ role, text, failed }, index) => (
          <div key={index} className="contents">
            <dt className="text-xs text-muted">{role}</dt>
            <dd className={`line-clamp-4 whitespace-pre-wrap ${failed ? "text-bad" : ""}`}>{text}</dd>
          </div>
        ))}
      </dl>
      {count > messages.length && (
        <p className="text-xs text-muted">And {formatCount(count - messages.length, "more message")}</p>
      )}
    </div>
  );
}
