import { useVirtualizer } from "@tanstack/react-virtual";
import {
  use,
  useCallback,
  useEffect,
  useImperativeHandle,
  useState,
  type KeyboardEvent,
  type Ref,
  type RefObject,
} from "react";
import type { ChangedFile } from "../../api/types";
import { ViewContext } from "./context";
import { estimateBody, FileCard } from "./FileCard";
import { setViewed } from "./state";

export interface FileListHandle {
  /** Opens a file, and scrolls to it. */
  show: (path: string) => void;
}

interface Props {
  ref: Ref<FileListHandle>;
  scroller: RefObject<HTMLDivElement | null>;
  files: ChangedFile[];
  viewed: ReadonlySet<string>;
  onCurrent: (path: string | undefined) => void;
}

const gap = 12;
const headerHeight = 38;

/** All diffs, one below the other. Only the files near the screen are drawn. */
export function FileList({ ref, scroller, files, viewed, onCurrent }: Props) {
  const { sessionId } = use(ViewContext).scope;
  /** A file is open unless it is viewed, or the user has said otherwise. */
  const [opened, setOpened] = useState<Record<string, boolean | undefined>>({});
  const isOpen = ({ version }: ChangedFile) => opened[version] ?? !viewed.has(version);
  // eslint-disable-next-line react-hooks/incompatible-library -- What it returns is never memoised.
  const list = useVirtualizer({
    count: files.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => files[index]?.version ?? index, [files]),
    estimateSize: (index) => headerHeight + (files[index] && isOpen(files[index]) ? estimateBody(files[index]) : 0),
    overscan: 2,
    gap,
    paddingStart: gap,
    paddingEnd: gap,
    scrollPaddingStart: gap - 1,
  });
  // What grows in the file on the screen, such as a comment, must not move it.
  list.shouldAdjustScrollPositionOnItemSizeChange = ({ end }) => end <= (list.scrollOffset ?? 0);

  // The last files can't be scrolled to the top, so one that was chosen is current for as long as it is in sight.
  const [chosen, setChosen] = useState<number>();
  const { startIndex: top = 0, endIndex: bottom = 0 } = list.range ?? {};
  const here = chosen !== undefined && top <= chosen && chosen <= bottom ? chosen : top;
  const current = files[here];
  useEffect(() => onCurrent(current?.path), [onCurrent, current]);

  const onOpen = useCallback(
    ({ version }: ChangedFile, open: boolean | undefined) => {
      setOpened((all) => ({ ...all, [version]: open }));
      // A file that closes under its stuck header would take the reader past the next ones.
      const item = list.getVirtualItems().find(({ key }) => key === version);
      if (!open && item && item.start < (list.scrollOffset ?? 0)) scroller.current?.scrollTo(0, item.start - gap + 1);
    },
    [list, scroller],
  );
  const onViewed = useCallback(
    (file: ChangedFile, isViewed: boolean) => {
      setViewed(sessionId, file.version, isViewed);
      onOpen(file, undefined);
    },
    [sessionId, onOpen],
  );

  function go(index: number) {
    if (!files[index]) return;
    setChosen(index);
    list.scrollToIndex(index, { align: "start" });
  }
  useImperativeHandle(ref, () => ({
    show(path) {
      const index = files.findIndex((file) => file.path === path);
      if (files[index]) onOpen(files[index], true);
      go(index);
    },
  }));

  function onKeyDown(event: KeyboardEvent) {
    const isTyping = event.target instanceof HTMLTextAreaElement;
    if (isTyping || event.ctrlKey || event.altKey || event.metaKey || !current) return;
    if (event.key === "j") go(here + 1);
    else if (event.key === "k") go(here - 1);
    else if (event.key === "v") onViewed(current, !viewed.has(current.version));
    else return;
    event.preventDefault();
  }

  return (
    <div
      ref={scroller}
      role="group"
      aria-label="Diffs"
      tabIndex={0}
      className="min-w-0 flex-1 overflow-y-scroll outline-none contain-strict [overflow-anchor:none]"
      onKeyDown={onKeyDown}
      onWheel={() => setChosen(undefined)}
    >
      {files.length === 0 && <p className="p-8 text-center text-muted">No file matches the filter.</p>}
      <div className="relative" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ key, index, start }) => {
          const file = files[index];
          if (!file) return null;
          return (
            // A transform would keep the header from sticking.
            <div
              key={key}
              ref={list.measureElement}
              data-index={index}
              className="absolute inset-x-3"
              style={{ top: start }}
            >
              <FileCard
                file={file}
                open={isOpen(file)}
                viewed={viewed.has(file.version)}
                onOpen={onOpen}
                onViewed={onViewed}
              />
            </div>
          );
        })}
      </div>
    </div>
  );
}
