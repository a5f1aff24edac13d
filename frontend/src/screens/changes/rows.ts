// A file's diff as rows: the hunks that Go has found, and as much around them as the user has unfolded.

import type { FileDiff, Hunk } from "../../api/types";

export type Side = "old" | "new";

/** A line, by its index in its side's text. */
export interface Line {
  kind: "same" | "removed" | "added";
  old?: number;
  new?: number;
  /** The index, on the other side, of the line that replaces it or that it replaces. */
  partner?: number;
  /** Its hunk has been reverted since. */
  reverted?: boolean;
}

export type Row =
  /** It stands before a hunk, or after the last one. `hidden` counts the unchanged lines that it folds away. */
  | { kind: "fold"; at: number; hidden: number; hunk?: Hunk }
  | { kind: "line"; line: Line }
  | { kind: "pair"; left?: Line; right?: Line };

/** For each fold, how many of its lines are shown at its top and at its bottom. */
export type Unfolded = Partial<Record<number, { top: number; bottom: number }>>;

export function rowsOf(diff: FileDiff, split: boolean, unfolded: Unfolded): Row[] {
  const rows: Row[] = [];
  const addSame = (from: number, to: number, shift: number) => {
    for (let index = from; index < to; index++) {
      const line: Line = { kind: "same", old: index + shift, new: index };
      rows.push(split ? { kind: "pair", left: line, right: line } : { kind: "line", line });
    }
  };
  let next = 0;
  let shift = 0;
  const addFold = (at: number, end: number, hunk?: Hunk) => {
    const top = Math.min(unfolded[at]?.top ?? 0, end - next);
    const bottom = Math.min(unfolded[at]?.bottom ?? 0, end - next - top);
    const hidden = end - next - top - bottom;
    addSame(next, next + top, shift);
    if (hunk || hidden > 0) rows.push({ kind: "fold", at, hidden, hunk });
    addSame(end - bottom, end, shift);
    next = end;
  };
  for (const [at, hunk] of diff.hunks.entries()) {
    addFold(at, hunk.newStart, hunk);
    for (const edit of hunk.edits) {
      addSame(next, edit.newStart, shift);
      addEdit(rows, edit, split, hunk.state === "reverted");
      next = edit.newEnd;
      shift = edit.oldEnd - edit.newEnd;
    }
    addSame(next, hunk.newEnd, shift);
    next = hunk.newEnd;
  }
  if (diff.hunks.length > 0) addFold(diff.hunks.length, diff.new.lines.length);
  return rows;
}

function addEdit(rows: Row[], edit: Hunk["edits"][number], split: boolean, reverted: boolean) {
  const removedCount = edit.oldEnd - edit.oldStart;
  const addedCount = edit.newEnd - edit.newStart;
  const removed = Array.from({ length: removedCount }, (_, at): Line => {
    return {
      kind: "removed",
      old: edit.oldStart + at,
      partner: at < addedCount ? edit.newStart + at : undefined,
      reverted,
    };
  });
  const added = Array.from({ length: addedCount }, (_, at): Line => {
    return {
      kind: "added",
      new: edit.newStart + at,
      partner: at < removedCount ? edit.oldStart + at : undefined,
      reverted,
    };
  });
  if (split) {
    for (let at = 0; at < Math.max(removedCount, addedCount); at++) {
      rows.push({ kind: "pair", left: removed[at], right: added[at] });
    }
  } else {
    for (const line of removed.concat(added)) rows.push({ kind: "line", line });
  }
}

/** A comment on an unchanged line counts in the new text, which is the one that the agent can open. */
export function placeOf(line: Line): { side: Side; index: number } {
  return line.new === undefined ? { side: "old", index: line.old ?? 0 } : { side: "new", index: line.new };
}

export function linesIn(row: Row): Line[] {
  if (row.kind === "line") return [row.line];
  if (row.kind === "fold") return [];
  return [...new Set([row.left, row.right])].filter((line) => line !== undefined);
}
