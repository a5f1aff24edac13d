import { useQuery } from "@tanstack/react-query";
import { ChevronRight, MessageSquare, Undo2 } from "lucide-react";
import { memo, use, useEffect, useState } from "react";
import { call, messageOf } from "../../api/bridge";
import type { ChangedFile, FileDiff } from "../../api/types";
import { IconButton } from "../../components/Button";
import { CopyButton } from "../../components/CopyButton";
import { formatBytes, visible } from "../../format";
import { useMemory } from "../../shell/memory";
import { lineHeight, ViewContext } from "./context";
import { Counts } from "./Counts";
import { Images } from "./Images";
import { refreshChanges } from "./state";
import { StatusIcon } from "./StatusIcon";
import { TextDiff } from "./TextDiff";

interface Props {
  file: ChangedFile;
  open: boolean;
  viewed: boolean;
  onOpen: (file: ChangedFile, open: boolean) => void;
  onViewed: (file: ChangedFile, viewed: boolean) => void;
}

/** The height of a file's diff until it has been read. */
export const estimateBody = ({ added, removed }: ChangedFile) => (added + removed + 4) * lineHeight;

/** A file that only flies past is not read. */
const readAfter = 40;

export const FileCard = memo(function FileCard({ file, open, viewed, onOpen, onViewed }: Props) {
  const { scope, readOnly } = use(ViewContext);
  const { path, version } = file;
  const [stays, setStays] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setStays(true), readAfter);
    return () => clearTimeout(timer);
  }, []);
  const query = useQuery({
    queryKey: ["changes", "file", scope, version],
    queryFn: () => call("fileDiff", { scope, version }),
    enabled: open && stays && !file.skipped,
    staleTime: 10_000,
    gcTime: 60_000,
  });
  const diff = query.data;
  const commentCount = useMemory(
    (memory) => memory[`comments.${scope.sessionId}`]?.filter((comment) => comment.path === path).length ?? 0,
  );
  const [reverting, setReverting] = useState(false);
  function revert(hunk?: number) {
    if (reverting) return;
    setReverting(true);
    void call("revert", { scope, version, hunk })
      .finally(refreshChanges)
      .finally(() => setReverting(false));
  }

  const nameAt = path.lastIndexOf("/") + 1;
  return (
    <section aria-label={visible(path)} className="overflow-clip rounded-lg border">
      <div className={`sticky top-0 z-1 flex h-9 items-center gap-1 bg-panel pr-1.5 ${open ? "border-b" : ""}`}>
        <button
          type="button"
          aria-expanded={open}
          title={path}
          className="flex h-full min-w-0 items-center gap-2 rounded-md pl-2.5"
          onClick={() => onOpen(file, !open)}
        >
          <ChevronRight className={`text-muted ${open ? "rotate-90" : ""}`} />
          <StatusIcon status={file.status} />
          <span className="flex min-w-0 font-mono text-xs">
            <span className="shrink-[1000] truncate text-muted">{visible(path.slice(0, nameAt))}</span>
            <span className="truncate font-medium">{visible(path.slice(nameAt))}</span>
          </span>
        </button>
        <CopyButton text={path} label="Copy the path" />
        <span className="flex flex-1 items-center justify-end gap-2.5 pr-1 text-xs whitespace-nowrap text-muted">
          {diff?.reverted && <span className="rounded-full border px-2 font-medium">Reverted</span>}
          {commentCount > 0 && !readOnly && (
            <span className="flex items-center gap-1">
              <MessageSquare role="img" aria-label="Comments" /> {commentCount}
            </span>
          )}
          <Counts added={file.added} removed={file.removed} />
        </span>
        {!readOnly && !file.skipped && !diff?.reverted && (
          <IconButton label="Revert this file" disabled={reverting} onClick={() => revert()}>
            <Undo2 />
          </IconButton>
        )}
        <label className="flex h-6.5 items-center gap-1.5 rounded-md border border-line-strong bg-raised px-2 text-xs select-none">
          <input
            type="checkbox"
            className="accent-accent"
            checked={viewed}
            onChange={({ target }) => onViewed(file, target.checked)}
          />
          Viewed
        </label>
      </div>
      {open && <Body file={file} diff={diff} error={query.error} onRevert={readOnly ? undefined : revert} />}
    </section>
  );
});

interface BodyProps {
  file: ChangedFile;
  diff?: FileDiff;
  error: Error | null;
  onRevert?: (hunk: number) => void;
}

const remark = "px-4 py-3 text-center text-xs text-muted wrap-anywhere";

function Body({ file, diff, error, onRevert }: BodyProps) {
  if (file.skipped) return <p className={remark}>Not recorded, so it can’t be shown or reverted ({file.skipped}).</p>;
  if (error) {
    return (
      <p role="alert" className={`${remark} text-bad!`}>
        {messageOf(error)}
      </p>
    );
  }
  if (!diff) return <div role="status" aria-label="Loading" style={{ height: estimateBody(file) }} />;
  const hasImage = !!(diff.old.image ?? diff.new.image);
  const sizes = [file.status !== "added" && diff.old, file.status !== "deleted" && diff.new]
    .flatMap((side) => (side ? formatBytes(side.size) : []))
    .join(" → ");
  return (
    <>
      {diff.note && <p className={remark}>{diff.note}</p>}
      {hasImage && <Images diff={diff} />}
      {diff.hunks.length > 0 && <TextDiff file={file} diff={diff} onRevert={onRevert} />}
      {file.binary && !hasImage && <p className={remark}>Binary file · {sizes}</p>}
    </>
  );
}
