import { ArrowDownFromLine, ArrowUpFromLine, MessageSquarePlus, Undo2, UnfoldVertical } from "lucide-react";
import type { ReactNode } from "react";
import type { Hunk } from "../../api/types";
import { formatCount } from "../../format";

interface Props {
  hidden: number;
  /** The hunk below it. The fold at a file's end has none. */
  hunk?: Hunk;
  isFirst: boolean;
  onUnfold: (edge: "top" | "bottom", lines: number) => void;
  onComment?: () => void;
  onRevert?: () => void;
}

const step = 20;

const states = { present: "", reverted: "Reverted", edited: "Edited since" };

/** The bar above a hunk: it unfolds the unchanged lines before it, and has the hunk's actions. */
export function Fold({ hidden, hunk, isFirst, onUnfold, onComment, onRevert }: Props) {
  const isLong = hidden > step;
  return (
    <div className="flex h-7 items-center bg-fold px-1 text-xs text-muted select-none">
      {isLong && !isFirst && (
        <Action label={`Show the next ${step} lines`} onClick={() => onUnfold("top", step)}>
          <ArrowDownFromLine />
        </Action>
      )}
      {isLong && hunk && (
        <Action label={`Show the previous ${step} lines`} onClick={() => onUnfold("bottom", step)}>
          <ArrowUpFromLine />
        </Action>
      )}
      {hidden > 0 && (
        <Action onClick={() => onUnfold("top", hidden)}>
          {!isLong && <UnfoldVertical />} {formatCount(hidden, "unchanged line")}
        </Action>
      )}
      <span className="flex-1" />
      {hunk && <span className="px-1.5 font-medium">{states[hunk.state]}</span>}
      {hunk && onComment && (
        <Action label="Comment on this hunk" onClick={onComment}>
          <MessageSquarePlus />
        </Action>
      )}
      {hunk?.state === "present" && onRevert && (
        <Action label="Revert this hunk" onClick={onRevert}>
          <Undo2 />
        </Action>
      )}
    </div>
  );
}

/** It has the browser's own tooltip, since a file can have hundreds of these. */
function Action({ label, onClick, children }: { label?: string; onClick: () => void; children: ReactNode }) {
  return (
    <button
      type="button"
      title={label}
      aria-label={label}
      data-repeats
      className="flex h-6 items-center gap-1.5 rounded px-1.5 whitespace-nowrap hover:bg-hover hover:text-ink"
      onClick={onClick}
    >
      {children}
    </button>
  );
}
