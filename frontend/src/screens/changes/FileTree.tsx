import { useVirtualizer } from "@tanstack/react-virtual";
import { Check, ChevronRight } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { visible } from "../../format";
import { StatusIcon } from "./StatusIcon";
import type { Entry } from "./tree";

interface Props {
  entries: Entry[];
  /** The path of the file at the top of the screen. */
  current?: string;
  viewed: ReadonlySet<string>;
  onChoose: (path: string) => void;
}

const rowHeight = 26;

export function FileTree({ entries, current, viewed, onChoose }: Props) {
  const [folded, setFolded] = useState<string[]>([]);
  const shown = useMemo(
    () => entries.filter(({ path }) => !folded.some((folder) => path !== folder && path.startsWith(folder))),
    [entries, folded],
  );
  const scroller = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- What it returns is never memoised.
  const list = useVirtualizer({
    count: shown.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 5,
  });
  const currentIndex = shown.findIndex(({ path }) => path === current);
  useEffect(() => {
    if (currentIndex >= 0) list.scrollToIndex(currentIndex);
  }, [list, currentIndex]);

  const toggle = (path: string) =>
    setFolded(folded.includes(path) ? folded.filter((other) => other !== path) : [...folded, path]);
  return (
    <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto px-1.5 pb-2 contain-strict">
      <div className="relative" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const entry = shown[index];
          if (!entry) return null;
          const { name, path, depth, file } = entry;
          const isViewed = !!file && viewed.has(file.version);
          return (
            <button
              key={path}
              type="button"
              title={path}
              aria-current={path === current || undefined}
              aria-expanded={file ? undefined : !folded.includes(path)}
              className="absolute flex w-full items-center gap-1.5 rounded-md pr-1.5 hover:bg-hover aria-[current]:bg-selected"
              style={{ top: start, height: rowHeight, paddingLeft: 6 + Math.min(depth, 8) * 12 }}
              onClick={() => (file ? onChoose(path) : toggle(path))}
            >
              {file ? (
                <StatusIcon status={file.status} />
              ) : (
                <ChevronRight className={`text-muted ${folded.includes(path) ? "" : "rotate-90"}`} />
              )}
              <span className={`flex-1 truncate text-left ${file && !isViewed ? "" : "text-muted"}`}>
                {visible(name)}
              </span>
              {isViewed && <Check role="img" aria-label="Viewed" className="text-muted" />}
            </button>
          );
        })}
      </div>
    </div>
  );
}
