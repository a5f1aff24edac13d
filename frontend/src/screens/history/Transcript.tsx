import { useVirtualizer } from "@tanstack/react-virtual";
import { Bot, ChevronRight, MessageSquare } from "lucide-react";
import { useCallback, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import type { Entry, Session } from "../../api/types";
import { Empty } from "../../components/states";
import { formatCount } from "../../format";
import { goBack } from "../../shell/memory";
import { useStartup } from "../../shell/startup";
import type { Match } from "./FindBar";
import { Prompts } from "./Prompts";
import { holds, promptsOf, rowsOf, type Row } from "./rows";
import { estimateHeight, StepView } from "./StepView";

interface Props {
  session: Session;
  entries: Entry[];
  /** What a search has found, which is brought into view. */
  match?: Match;
}

/** Draws the steps that are in view, each of which is fetched when it gets there. */
export function Transcript({ session, entries, match }: Props) {
  const plain = useStartup().runtimes.find(({ id }) => id === session.runtime)?.capabilities.modelSelection === false;
  const matched = useMemo(() => entries.find((entry) => holds(entry, match?.messageId)), [entries, match]);
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  const [shownMatch, setShownMatch] = useState<Match>();
  const [activeKey, setActiveKey] = useState<string>();
  if (matched && match !== shownMatch) {
    setShownMatch(match);
    setActiveKey(matched.id);
    if (matched.subagent) setToggled({ ...toggled, [matched.subagent]: true });
  }
  const open = useMemo(() => new Set(Object.keys(toggled).filter((subagent) => toggled[subagent])), [toggled]);
  const rows = useMemo(() => rowsOf(entries, open), [entries, open]);
  const prompts = useMemo(() => promptsOf(rows), [rows]);
  const lastInherited = useMemo(() => rows.findLastIndex((row) => "entry" in row && row.entry.inherited), [rows]);
  const active = useMemo(() => rows.findIndex(({ key }) => key === activeKey), [rows, activeKey]);

  const scroller = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- What it returns is never memoised.
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: (index) => heightOf(rows[index]),
    overscan: 6,
    paddingStart: 16,
    paddingEnd: 32,
    scrollPaddingStart: 16,
  });
  const go = (index: number | undefined, align: "start" | "auto" = "start") => {
    if (index === undefined || !rows[index]) return;
    setActiveKey(rows[index].key);
    list.scrollToIndex(index, { align });
  };
  const arrive = useEffectEvent(() => {
    if (!document.activeElement?.closest("[role=search]")) scroller.current?.focus();
    go(active);
  });
  useEffect(() => arrive(), [shownMatch]);

  const { startIndex: top = 0, endIndex: bottom = 0 } = list.range ?? {};
  const here = top <= active && active <= bottom ? active : top;
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const focused = document.activeElement;
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (focused?.closest("input, textarea, [role=dialog], [role=menu]")) return;
    const keys: Partial<Record<string, () => void>> = {
      j: () => go(here === active ? here + 1 : here, "auto"),
      k: () => go(here - 1, "auto"),
      n: () => go(prompts.find(({ index }) => index > here)?.index),
      p: () => go(prompts.findLast(({ index }) => index < here)?.index),
      o: () => scroller.current?.querySelector<HTMLElement>("[aria-current] [aria-expanded]")?.click(),
      Home: () => go(0),
      End: () => go(rows.length - 1),
      Escape: goBack,
    };
    if (keys[event.key]) event.preventDefault();
    keys[event.key]?.();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);

  const toggle = (subagent: string) => setToggled({ ...toggled, [subagent]: !toggled[subagent] });

  if (rows.length === 0) return <Empty icon={MessageSquare} title="This session has no messages" />;
  return (
    <div className="flex min-h-0 flex-1">
      <div
        ref={scroller}
        role="log"
        aria-label="Transcript"
        tabIndex={0}
        className="flex-1 overflow-y-auto outline-none"
      >
        <div className="relative mx-auto max-w-page" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, key, start }) => {
            const row = rows[index];
            return (
              <div
                key={key}
                ref={list.measureElement}
                data-index={index}
                aria-current={index === active || undefined}
                className="absolute inset-x-3 border-l-2 border-transparent px-3 aria-[current]:border-accent"
                style={{ top: start }}
              >
                {row && "subagent" in row && <Heading row={row} open={open.has(row.subagent)} toggle={toggle} />}
                {row && "entry" in row && (
                  <StepView
                    sessionId={session.id}
                    entry={row.entry}
                    plain={plain}
                    match={row.entry === matched ? match : undefined}
                  />
                )}
                {index === lastInherited && (
                  <p className="my-2 border-t pt-1 text-center text-xs text-muted">The fork starts here</p>
                )}
              </div>
            );
          })}
        </div>
      </div>
      <Prompts prompts={prompts} current={prompts.findLastIndex(({ index }) => index <= here)} go={go} />
    </div>
  );
}

const heightOf = (row?: Row) => (row && "entry" in row ? estimateHeight(row.entry) : 42);

interface HeadingProps {
  row: Extract<Row, { subagent: string }>;
  open: boolean;
  toggle: (subagent: string) => void;
}

function Heading({ row: { subagent, task, steps }, open, toggle }: HeadingProps) {
  return (
    <button
      type="button"
      aria-expanded={open}
      className="my-1.25 flex h-8 w-full items-center gap-2 rounded-lg border bg-panel px-3 text-left hover:bg-hover"
      onClick={() => toggle(subagent)}
    >
      <Bot className="text-accent" />
      <span className="font-medium">Subagent</span>
      <span className="min-w-0 flex-1 truncate text-muted">{task}</span>
      <span className="text-xs text-muted">{formatCount(steps, "step")}</span>
      <ChevronRight className={`text-muted transition-transform ${open ? "rotate-90" : ""}`} />
    </button>
  );
}
