import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useEffectEvent, useMemo, useRef } from "react";
import type { BlamedFile, Stretch } from "../../api/types";
import { formatWhen, visible } from "../../format";
import { useMachine } from "../../shell/machine";
import { navigate } from "../../shell/memory";
import { useRuntimeName } from "../../shell/startup";
import { useTokens, type Token } from "../changes/highlight";
import { spansOf } from "../changes/spans";

interface Props {
  path: string;
  file: BlamedFile;
  /** The line to open at. Without one, that is the session's first. */
  line?: number;
  /** The session whose lines stand out. */
  sessionId?: string;
}

const lineHeight = 22;

/** A minified file is one line, which would take seconds to lay out. */
const longestLine = 2000;

/** Draws the lines that are in view, each beside its part of the gutter. */
export function BlamedLines({ path, file: { lines, stretches }, line, sessionId }: Props) {
  const version = useMemo(() => `${path}\n${lines.join("\n")}`, [path, lines]);
  const tokens = useTokens(path, version, "new", lines);
  const byLine = useMemo(() => {
    const found = new Array<Stretch | undefined>(lines.length);
    for (const stretch of stretches) found.fill(stretch, stretch.from - 1, stretch.to);
    return found;
  }, [lines, stretches]);

  const scroller = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- What it returns is never memoised.
  const list = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => lineHeight,
    overscan: 20,
    paddingEnd: 32,
  });
  const arrive = useEffectEvent(() => {
    scroller.current?.focus();
    const first = line ?? stretches.find((stretch) => stretch.sessionId === sessionId)?.from;
    if (first) list.scrollToIndex(first - 1, { align: "center" });
  });
  useEffect(() => arrive(), []);

  const top = list.range?.startIndex ?? 0;
  return (
    <div
      ref={scroller}
      role="region"
      aria-label="Lines"
      tabIndex={0}
      className="min-w-0 flex-1 overflow-y-auto outline-none"
    >
      <div className="relative" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const stretch = byLine[index];
          const isBorder = index > 0 && stretch !== byLine[index - 1];
          return (
            <div
              key={index}
              ref={list.measureElement}
              data-index={index}
              className={`absolute inset-x-0 flex text-xs leading-5.5 ${isBorder ? "shadow-[inset_0_1px_var(--color-line)]" : ""} ${sessionId && stretch?.sessionId === sessionId ? "bg-added" : ""}`}
              style={{ top: start }}
            >
              <div className="flex w-[min(20rem,38%)] shrink-0 border-r">
                {stretch && (
                  <Gutter
                    path={path}
                    stretch={stretch}
                    line={index + 1}
                    labelled={index + 1 === stretch.from || index === top}
                  />
                )}
              </div>
              <span
                className="box-content shrink-0 px-2.5 text-right font-mono text-muted select-none"
                style={{ width: `${String(lines.length).length}ch` }}
              >
                {index + 1}
              </span>
              <Code text={lines[index] ?? ""} tokens={tokens?.[index]} />
            </div>
          );
        })}
      </div>
    </div>
  );
}

interface GutterProps {
  path: string;
  stretch: Stretch;
  line: number;
  /** Only a stretch's first line in view says whose it is. */
  labelled: boolean;
}

function Gutter({ path, stretch, line, labelled }: GutterProps) {
  const machine = useMachine();
  const agent = useRuntimeName()(stretch.runtime);
  const { sessionId, messageId, prompt, exact, title, timestamp } = stretch;
  const how = exact ? "Exact, from the run’s snapshots" : "Matched with an edit";
  return (
    <button
      type="button"
      tabIndex={labelled ? 0 : -1}
      aria-hidden={!labelled || undefined}
      title={`${prompt}\n\n${title}\n${agent} · ${formatWhen(timestamp)} · ${how}`}
      className={`flex min-w-0 flex-1 items-start gap-2 border-l-3 pr-2.5 pl-3 text-left hover:bg-hover ${exact ? "border-accent" : "border-accent/35"}`}
      onClick={() =>
        navigate({ screen: "history", sessionId, messageId, back: { screen: "history", file: path, machine, line } })
      }
    >
      {labelled && (
        <>
          <span className="min-w-0 flex-1 truncate">
            {!exact && <span className="text-muted">≈ </span>}
            {prompt || title || "Untitled"}
          </span>
          <span className="whitespace-nowrap text-muted">
            {agent}
            <span className="max-xl:hidden"> · {formatWhen(timestamp)}</span>
          </span>
        </>
      )}
    </button>
  );
}

function Code({ text, tokens }: { text: string; tokens?: Token[] }) {
  return (
    <code className="min-h-5.5 min-w-0 flex-1 pr-2 pl-1 font-mono whitespace-pre-wrap wrap-anywhere [tab-size:4]">
      {spansOf(text.slice(0, longestLine), tokens, undefined, "same").map(({ text, look }, at) => (
        <span key={at} className={look}>
          {visible(text)}
        </span>
      ))}
      {text.length > longestLine && "…"}
    </code>
  );
}
