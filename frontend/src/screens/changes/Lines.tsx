// The lines of a diff, unified or side by side.

import { memo, useState } from "react";
import type { FileDiff } from "../../api/types";
import { formatCount, visible } from "../../format";
import type { Token } from "./highlight";
import { placeOf, type Line, type Side } from "./rows";
import { spansOf } from "./spans";

/** What all lines of a file share. */
export interface Source {
  diff: FileDiff;
  tokens: Partial<Record<Side, Token[][]>>;
  /** It is unset where no comment can be made. With `extend`, the open comment grows to the line. */
  onComment?: (line: Line, extend: boolean) => void;
}

interface Props {
  source: Source;
  line?: Line;
  /** The columns of numbers: both in a unified diff, and one in each half of a split one. */
  column?: Side;
  /** A comment covers it. */
  selected: boolean;
}

export const LineView = memo(function LineView({ source: { diff, tokens, onComment }, line, column, selected }: Props) {
  if (!line) return <div className="bg-panel" />;
  const { side, index } = placeOf(line);
  const numbers = (column ? [line[column]] : [line.old, line.new]).map((at, key) => (
    <span key={key} data-number={at === undefined ? undefined : at + 1} />
  ));
  const partner = line.partner === undefined ? undefined : diff[side === "old" ? "new" : "old"].lines[line.partner];
  const lacksEnd = line.kind !== "same" && diff[side].noFinalNewline && index === diff[side].lines.length - 1;
  return (
    <div
      className="diff-line"
      data-kind={line.kind}
      data-reverted={line.reverted || undefined}
      data-selected={selected || undefined}
    >
      {onComment ? (
        <button
          type="button"
          tabIndex={-1}
          aria-label={`Comment on ${side === "old" ? "removed line" : "line"} ${index + 1}`}
          className="diff-numbers"
          onMouseDown={(event) => event.preventDefault()}
          onClick={(event) => onComment(line, event.shiftKey)}
        >
          {numbers}
        </button>
      ) : (
        <span className="diff-numbers">{numbers}</span>
      )}
      <code>
        <Code text={diff[side].lines[index] ?? ""} tokens={tokens[side]?.[index]} partner={partner} kind={line.kind} />
        {lacksEnd && <span className="diff-remark">No newline at the end</span>}
      </code>
    </div>
  );
});

/** A minified file is one line, which would take seconds to lay out. */
const charactersAtOnce = 2000;

interface CodeProps {
  text: string;
  tokens?: Token[];
  partner?: string;
  kind: Line["kind"];
}

function Code({ text, tokens, partner, kind }: CodeProps) {
  const [limit, setLimit] = useState(charactersAtOnce);
  const withoutReturn = text.replace(/\r$/, "");
  const differsInEnd = partner !== undefined && text.endsWith("\r") && !partner.endsWith("\r");
  const spans = spansOf(withoutReturn.slice(0, limit), tokens, partner?.replace(/\r$/, ""), kind);
  return (
    <>
      {spans.map(({ text, look, changed }, at) => {
        if (!look && !changed) return visible(text);
        return (
          <span key={at} className={changed ? "diff-word" : look}>
            {visible(text)}
          </span>
        );
      })}
      {differsInEnd && <span className="diff-remark">CRLF</span>}
      {withoutReturn.length > limit && (
        <button type="button" className="diff-remark hover:text-ink" onClick={() => setLimit(limit * 10)}>
          {formatCount(withoutReturn.length - limit, "more character")}
        </button>
      )}
    </>
  );
}
