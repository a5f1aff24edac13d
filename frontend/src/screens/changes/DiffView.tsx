import { useQuery } from "@tanstack/react-query";
import { Columns2, FileDiff, Info, PanelLeft, Rows2 } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { call } from "../../api/bridge";
import type { ChangedFile, ReviewScope } from "../../api/types";
import { IconButton } from "../../components/Button";
import { Empty, Unready } from "../../components/states";
import { formatCount } from "../../format";
import { remember, useMemory } from "../../shell/memory";
import { ViewContext, type View } from "./context";
import { Counts } from "./Counts";
import { FileList, type FileListHandle } from "./FileList";
import { FileTree } from "./FileTree";
import { useViewed } from "./state";
import { treeOf } from "./tree";
import { useWidth } from "./useWidth";

interface Props {
  /** A session, or one of its runs. */
  scope: ReviewScope;
  /** It offers neither comments nor reverts. */
  readOnly?: boolean;
}

/** The files that a session or a run changed, with their diffs. It fills a flex column of a set height. */
export function DiffView({ scope, readOnly = false }: Props) {
  const query = useQuery({ queryKey: ["changes", "files", scope], queryFn: () => call("changedFiles", scope) });
  if (!query.data) return <Unready query={query} failure="The changes can’t be shown" />;
  const { files, notes } = query.data;
  return (
    <>
      {notes.length > 0 && (
        <div className="max-h-20 shrink-0 overflow-y-auto border-b px-3 py-1.5 text-xs text-muted">
          {notes.map((note) => (
            <p key={note} className="flex gap-2 wrap-anywhere">
              <Info className="mt-0.5 text-warn" /> {note}
            </p>
          ))}
        </div>
      )}
      {files.length === 0 ? (
        <Empty icon={FileDiff} title="No changes">
          <p>A turn’s changes to files are shown here once it has ended.</p>
        </Empty>
      ) : (
        <Files key={JSON.stringify(scope)} all={files} scope={scope} readOnly={readOnly} />
      )}
    </>
  );
}

/** From this width on, the tree has room beside the diffs. */
const widthForTree = 800;

function Files({ all, scope: { sessionId, runId }, readOnly }: Required<Props> & { all: ChangedFile[] }) {
  const [box, width] = useWidth();
  const isWide = width >= widthForTree;
  const [wantsTree, setWantsTree] = useState<boolean>();
  const showsTree = wantsTree ?? (isWide && all.length > 1);
  const split = useMemory((memory) => !!memory.splitDiffs);
  const [filter, setFilter] = useState("");
  const entries = useMemo(() => {
    const wanted = filter.trim().toLowerCase();
    return treeOf(all.filter(({ path }) => path.toLowerCase().includes(wanted)));
  }, [all, filter]);
  const files = useMemo(() => entries.flatMap(({ file }) => file ?? []), [entries]);
  const versions = useViewed(sessionId);
  const viewed = useMemo(() => new Set(versions), [versions]);
  const viewedCount = all.filter(({ version }) => viewed.has(version)).length;
  const [current, setCurrent] = useState<string>();
  const list = useRef<FileListHandle>(null);
  const scroller = useRef<HTMLDivElement>(null);
  const [unfolded] = useState<View["unfolded"]>(() => new Map());
  const view = useMemo(
    () => ({ scope: { sessionId, runId }, split, readOnly, scroller, unfolded }),
    [runId, sessionId, split, readOnly, unfolded],
  );

  function choose(path: string) {
    list.current?.show(path);
    if (!isWide) setWantsTree(undefined);
  }
  const sum = (count: "added" | "removed") => all.reduce((total, file) => total + file[count], 0);
  return (
    <div ref={box} className="flex min-h-0 flex-1 flex-col">
      <div className="flex h-9 shrink-0 items-center gap-2 border-b px-2 text-xs whitespace-nowrap">
        <IconButton label="File tree" aria-pressed={showsTree} onClick={() => setWantsTree(!showsTree)}>
          <PanelLeft />
        </IconButton>
        <span>
          {files.length < all.length && `${files.length} of `}
          {formatCount(all.length, "file")}
        </span>
        <Counts added={sum("added")} removed={sum("removed")} />
        <span className="flex-1 truncate text-right text-muted tabular-nums">
          {viewedCount} of {all.length} viewed
        </span>
        <span aria-hidden className="h-1.5 w-12 shrink-0 overflow-hidden rounded-full bg-selected">
          <span className="block h-full bg-accent" style={{ width: `${(100 * viewedCount) / all.length}%` }} />
        </span>
        <div className="flex *:aria-pressed:bg-selected *:aria-pressed:text-ink">
          <IconButton label="Unified" aria-pressed={!split} onClick={() => remember("splitDiffs", undefined)}>
            <Rows2 />
          </IconButton>
          <IconButton label="Split" aria-pressed={split} onClick={() => remember("splitDiffs", true)}>
            <Columns2 />
          </IconButton>
        </div>
      </div>
      <div className="relative flex min-h-0 flex-1">
        {showsTree && (
          <nav
            aria-label="Changed files"
            className={`flex w-60 shrink-0 flex-col border-r bg-canvas ${isWide ? "" : "absolute inset-y-0 z-2 shadow-float"}`}
          >
            <div className="p-2">
              <input
                aria-label="Filter files"
                placeholder="Filter files…"
                className="field h-7"
                value={filter}
                onChange={({ target }) => setFilter(target.value)}
              />
            </div>
            <FileTree entries={entries} current={current} viewed={viewed} onChoose={choose} />
          </nav>
        )}
        <ViewContext value={view}>
          <FileList ref={list} scroller={scroller} files={files} viewed={viewed} onCurrent={setCurrent} />
        </ViewContext>
      </div>
    </div>
  );
}
