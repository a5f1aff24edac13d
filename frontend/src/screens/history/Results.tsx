import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useRef, type ReactNode } from "react";
import { isForList } from "./listKeys";
import { useView } from "./view";

interface Props {
  label: string;
  count: number;
  rowHeight: number;
  children: (index: number) => ReactNode;
}

/** Draws the rows that are in view. The arrow keys move among them. */
export function Results({ label, count, rowHeight, children }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const active = useView((view) => Math.min(view.active, count - 1));
  // eslint-disable-next-line react-hooks/incompatible-library -- Nothing here is memoised.
  const rows = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 10,
  });
  useEffect(() => rows.scrollToIndex(active), [rows, active]);

  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      if (!isForList(event)) return;
      const typing = document.activeElement?.matches("[type=search]");
      const page = Math.floor((scroller.current?.clientHeight ?? 0) / rowHeight);
      const all = typing ? 0 : count;
      const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: all, Home: -all }[event.key];
      if (!step) return;
      event.preventDefault();
      useView.setState({ active: Math.max(0, Math.min(count - 1, active + step)) });
    };
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, [active, count, rowHeight]);

  return (
    <div ref={scroller} data-results tabIndex={0} className="min-h-0 flex-1 overflow-y-auto outline-none">
      <ul aria-label={label} className="relative" style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ index, start }) => (
          <li
            key={index}
            aria-current={index === active || undefined}
            aria-posinset={index + 1}
            aria-setsize={count}
            className="absolute inset-x-0 *:size-full hover:bg-hover aria-[current]:bg-selected"
            style={{ top: start, height: rowHeight }}
            onClickCapture={() => useView.setState({ active: index })}
          >
            {children(index)}
          </li>
        ))}
      </ul>
    </div>
  );
}
