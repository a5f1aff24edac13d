import { Fragment, use, useCallback, useMemo, useState, type CSSProperties } from "react";
import type { ChangedFile, FileDiff, Hunk } from "../../api/types";
import { CommentBox } from "./CommentBox";
import { commentsOf, startComment, useComments, type DraftComment } from "./comments";
import { lineHeight, ViewContext } from "./context";
import { Fold } from "./Fold";
import { useTokens } from "./highlight";
import { LineView, type Source } from "./Lines";
import { Nearby } from "./Nearby";
import { linesIn, placeOf, rowsOf, type Line, type Row, type Side } from "./rows";

interface Props {
  file: ChangedFile;
  diff: FileDiff;
  onRevert?: (hunk: number) => void;
}

/** Rows are drawn in blocks, each while it is near the screen. */
const rowsPerBlock = 24;

const foldHeight = 28;

/** A comment on a new file's only hunk would otherwise quote all of it. */
const mostQuoted = 60;

export function TextDiff({ file: { path, version }, diff, onRevert }: Props) {
  const { scope, split, readOnly, unfolded: remembered } = use(ViewContext);
  const { sessionId } = scope;
  const [unfolded, setUnfolded] = useState(() => remembered.get(version) ?? {});
  // A file that is all new, or all gone, would leave half of the width empty.
  const isSplit = split && diff.old.lines.length > 0 && diff.new.lines.length > 0;
  const rows = useMemo(() => rowsOf(diff, isSplit, unfolded), [diff, isSplit, unfolded]);
  const oldTokens = useTokens(path, version, "old", diff.old.lines);
  const newTokens = useTokens(path, version, "new", diff.new.lines);
  const comments = useComments(sessionId).filter((comment) => !readOnly && comment.version === version);

  const comment = useCallback(
    (side: Side, from: number, to: number, grown?: DraftComment) => {
      const quote = diff[side].lines.slice(from, to);
      startComment(sessionId, { path, version, side, line: from + 1, quote, text: grown?.text ?? "" }, grown?.id);
    },
    [diff, path, version, sessionId],
  );
  const source = useMemo((): Source => {
    function onComment(line: Line, extend: boolean) {
      const { side, index } = placeOf(line);
      const open = commentsOf(sessionId).findLast((c) => c.open && c.version === version && c.side === side);
      if (!extend || !open) comment(side, index, index + 1);
      else comment(side, Math.min(open.line - 1, index), Math.max(endOf(open), index + 1), open);
    }
    return { diff, tokens: { old: oldTokens, new: newTokens }, onComment: readOnly ? undefined : onComment };
  }, [diff, oldTokens, newTokens, readOnly, comment, sessionId, version]);

  function commentOnHunk({ edits }: Hunk) {
    const [first, last] = [edits[0], edits.at(-1)];
    if (!first || !last) return;
    if (edits.some(({ newStart, newEnd }) => newEnd > newStart)) {
      comment("new", first.newStart, Math.min(last.newEnd, first.newStart + mostQuoted));
    } else comment("old", first.oldStart, Math.min(first.oldEnd, first.oldStart + mostQuoted));
  }

  function unfold(at: number, edge: "top" | "bottom", lines: number) {
    const shown = unfolded[at] ?? { top: 0, bottom: 0 };
    const next = { ...unfolded, [at]: { ...shown, [edge]: shown[edge] + lines } };
    remembered.set(version, next);
    setUnfolded(next);
  }

  const isSelected = (line?: Line) => !!line && comments.some((comment) => covers(comment, line));
  function draw(row: Row) {
    if (row.kind === "line") return <LineView source={source} line={row.line} selected={isSelected(row.line)} />;
    if (row.kind === "pair") {
      return (
        <div className="grid grid-cols-2 divide-x">
          <LineView source={source} line={row.left} column="old" selected={isSelected(row.left)} />
          <LineView source={source} line={row.right} column="new" selected={isSelected(row.right)} />
        </div>
      );
    }
    const { at, hidden, hunk } = row;
    return (
      <Fold
        hidden={hidden}
        hunk={hunk}
        isFirst={at === 0}
        onUnfold={(edge, lines) => unfold(at, edge, lines)}
        onComment={hunk && !readOnly ? () => commentOnHunk(hunk) : undefined}
        onRevert={onRevert && (() => onRevert(at))}
      />
    );
  }

  const drawBlock = (block: Row[]) =>
    block.map((row, at) => (
      <Fragment key={at}>
        {draw(row)}
        {comments
          .filter((comment) => linesIn(row).some((line) => endsAt(comment, line)))
          .map((comment) => (
            <div key={comment.id} className="border-y bg-panel p-2">
              <CommentBox sessionId={sessionId} comment={comment} />
            </div>
          ))}
      </Fragment>
    ));
  const blocks = useMemo(() => blocksOf(rows), [rows]);
  const digits = Math.max(2, `${Math.max(diff.old.lines.length, diff.new.lines.length)}`.length);
  return (
    <div style={{ "--digits": `${digits}ch` } as CSSProperties}>
      {blocks.map(({ rows, height }, at) => (
        <Nearby key={`${at}/${rows.length}`} estimate={height} eager={at === 0} draw={() => drawBlock(rows)} />
      ))}
    </div>
  );
}

function blocksOf(all: Row[]) {
  return Array.from({ length: Math.ceil(all.length / rowsPerBlock) }, (_, at) => {
    const rows = all.slice(at * rowsPerBlock, (at + 1) * rowsPerBlock);
    return { rows, height: rows.reduce((sum, row) => sum + (row.kind === "fold" ? foldHeight : lineHeight), 0) };
  });
}

/** The number of a comment's last line. */
const endOf = ({ line, quote }: DraftComment) => line + quote.length - 1;

function covers(comment: DraftComment, line: Line) {
  const { side, index } = placeOf(line);
  return side === comment.side && comment.line <= index + 1 && index + 1 <= endOf(comment);
}

const endsAt = (comment: DraftComment, line: Line) =>
  covers(comment, line) && placeOf(line).index + 1 === endOf(comment);
