import {
  Ban,
  CircleDashed,
  CircleStop,
  FileText,
  Globe,
  Hand,
  Pencil,
  Search,
  SquareTerminal,
  Wrench,
  X,
  type LucideIcon,
} from "lucide-react";
import { createContext, use, type ReactNode } from "react";
import type { PermissionRequest } from "../../api/types";
import { CopyButton } from "../../components/CopyButton";
import { Spinner } from "../../components/states";
import { clip, visible, withoutShell } from "../../format";
import type { ToolPart } from "../../thread/fold";
import { parseDiff } from "./diff";
import { Disclosure } from "./Disclosure";
import { ToolDetail } from "./ToolDetail";

export const PendingContext = createContext<PermissionRequest[]>([]);

/** A longer change starts closed. */
const shortDiff = 1500;

interface Props {
  data: ToolPart;
  /** A search has led here, so nothing is left out. */
  open?: boolean;
  /** Its change is shown elsewhere, so it starts closed. */
  closed?: boolean;
  /** Picks what is drawn of a long output. */
  shorten?: (text: string) => string;
}

export function ToolCard({ data: tool, open = false, closed = false, shorten = clip }: Props) {
  const madeChange = tool.state === "done" && !!tool.diff;
  const isShort = (tool.diff?.length ?? 0) < shortDiff;
  const isNotable = tool.state === "failed" || (madeChange && isShort && !closed);
  const wasRefused = tool.state === "denied" || tool.state === "stopped";
  const heading = (
    <ToolHeading tool={tool} icon={iconOf(tool)}>
      {tool.diff && !wasRefused && <Counts diff={tool.diff} />}
    </ToolHeading>
  );
  return (
    <Disclosure id={tool.id} open={open || isNotable} heading={heading}>
      <div className="max-h-96 overflow-y-auto rounded-lg border bg-panel">
        <ToolDetail tool={tool} named={tool.summary} />
        {tool.output && (open || !madeChange) && (
          <div className="flex items-start border-t">
            <pre data-output className="code min-w-0 flex-1 text-muted">
              {shorten(tool.output)}
            </pre>
            <CopyButton text={tool.output} label="Copy the output" />
          </div>
        )}
      </div>
    </Disclosure>
  );
}

function iconOf({ name, command, diff }: ToolPart) {
  if (command) return SquareTerminal;
  if (diff) return Pencil;
  if (/web|fetch/i.test(name)) return Globe;
  if (/grep|glob|search|find/i.test(name)) return Search;
  return /read|view/i.test(name) ? FileText : Wrench;
}

const marks = {
  waiting: <Hand role="img" aria-label="Waiting for you" className="text-warn" />,
  running: <Spinner label="Running" />,
  failed: <X role="img" aria-label="Failed" className="text-bad" />,
  denied: <Ban aria-hidden className="text-warn" />,
  stopped: <CircleStop aria-hidden />,
  unanswered: <CircleDashed role="img" aria-label="No result" />,
};

/** The line that names a call. Its icon gives way to its state, unless it is done. */
export function ToolHeading({ tool, icon: Icon, children }: { tool: ToolPart; icon: LucideIcon; children: ReactNode }) {
  const isWaiting = use(PendingContext).some((request) => request.toolId === tool.id);
  const state = isWaiting && tool.state === "running" ? "waiting" : tool.state;
  return (
    <>
      {state === "done" ? <Icon role="img" aria-label="Done" /> : marks[state]}
      <span className="max-w-1/2 shrink-0 truncate font-medium text-ink">{tool.name}</span>
      <code className={`min-w-0 truncate ${tool.steps ? "font-sans" : "text-xs"}`}>
        {visible(withoutShell(tool.command ?? tool.summary ?? ""))}
      </code>
      {state === "denied" && <span className="text-xs text-warn">Denied</span>}
      {state === "stopped" && <span className="text-xs">Stopped</span>}
      {children}
    </>
  );
}

function Counts({ diff }: { diff: string }) {
  const kinds = parseDiff(diff).map((line) => line.kind);
  return (
    <span className="font-mono text-xs whitespace-nowrap">
      <span className="text-good">+{kinds.filter((kind) => kind === "added").length}</span>{" "}
      <span className="text-bad">−{kinds.filter((kind) => kind === "removed").length}</span>
    </span>
  );
}
