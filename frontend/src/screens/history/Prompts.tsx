import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useRef } from "react";
import { formatCount } from "../../format";
import type { Prompt } from "./rows";
import { UndoneMark } from "./UndoneMark";

/** The jump list beside a transcript. */
export function Prompts({ prompts, current, go }: { prompts: Prompt[]; current: number; go: (row: number) => void }) {
  const scroller = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- Nothing here is memoised.
  const list = useVirtualizer({
    count: prompts.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 28,
    overscan: 5,
  });
  useEffect(() => list.scrollToIndex(Math.max(0, current)), [list, current]);
  return (
    <aside aria-label="Prompts" className="flex w-56 shrink-0 flex-col border-l max-lg:hidden">
      <h2 className="px-4 pt-3 pb-1 text-xs font-medium text-muted">{formatCount(prompts.length, "prompt")}</h2>
      <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto">
        <div className="relative" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => (
            <button
              key={index}
              type="button"
              aria-current={index === current || undefined}
              className="absolute left-2 h-7 w-[calc(100%-1rem)] truncate rounded-md px-2 text-left hover:bg-hover aria-[current]:bg-selected"
              style={{ top: start }}
              onClick={() => go(prompts[index]?.index ?? 0)}
            >
              {prompts[index]?.undone && <UndoneMark />}
              {prompts[index]?.label ?? "An image"}
            </button>
          ))}
        </div>
      </div>
      <p className="border-t px-4 py-2 text-xs text-muted">
        Keys: J and K for steps, N and P for prompts, O to open, Esc to go back.
      </p>
    </aside>
  );
}
