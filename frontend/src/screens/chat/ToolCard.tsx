import { Ban, Check, ChevronRight, CircleDashed, Hand, X } from "lucide-react";
import { Collapsible } from "radix-ui";
import { createContext, use, useState } from "react";
import type { PermissionRequest } from "../../api/types";
import { CopyButton } from "../../components/CopyButton";
import { Spinner } from "../../components/states";
import { clip, visible } from "../../format";
import type { ToolPart } from "../../thread/fold";
import { parseDiff } from "./diff";
import { ToolDetail } from "./ToolDetail";

export const PendingContext = createContext<PermissionRequest[]>([]);

const marks = {
  waiting: <Hand role="img" aria-label="Waiting for you" className="text-warn" />,
  running: <Spinner label="Running" />,
  done: <Check role="img" aria-label="Done" className="text-good" />,
  failed: <X role="img" aria-label="Failed" className="text-bad" />,
  denied: <Ban role="img" aria-label="Denied" className="text-warn" />,
  unanswered: <CircleDashed role="img" aria-label="No result" className="text-muted" />,
};

interface Props {
  data: ToolPart;
  /** A search has led here, so nothing is left out. */
  open?: boolean;
  /** Picks what is drawn of a long output. */
  shorten?: (text: string) => string;
}

export function ToolCard({ data: tool, open, shorten = clip }: Props) {
  const waiting = use(PendingContext).some((request) => request.toolId === tool.id);
  // A short change that was made, and a failure, are open until the user says otherwise.
  const [chosen, setChosen] = useState<boolean>();
  const notable = tool.state === "failed" || (tool.state === "done" && !!tool.diff && tool.diff.length < 1500);
  return (
    <Collapsible.Root
      open={chosen ?? (!!open || notable)}
      onOpenChange={setChosen}
      className="group overflow-hidden rounded-lg border"
    >
      <Collapsible.Trigger className="flex h-8 w-full items-center gap-2 rounded-lg px-3 text-left hover:bg-hover">
        {marks[waiting ? "waiting" : tool.state]}
        <span className="shrink-0 font-medium">{tool.name}</span>
        <code className="min-w-0 flex-1 truncate font-mono text-xs text-muted">
          {visible(tool.command ?? tool.summary ?? "")}
        </code>
        {tool.state === "denied" && <span className="text-xs text-warn">Denied</span>}
        {tool.diff && tool.state !== "denied" && <Counts diff={tool.diff} />}
        <ChevronRight className="text-muted transition-transform group-data-[state=open]:rotate-90" />
      </Collapsible.Trigger>
      <Collapsible.Content className="max-h-96 overflow-y-auto border-t bg-panel">
        <ToolDetail tool={tool} />
        {tool.output && (!!open || !(tool.diff && tool.state === "done")) && (
          <div className="flex items-start border-t">
            <pre data-output className="code min-w-0 flex-1 text-muted">
              {shorten(tool.output)}
            </pre>
            <CopyButton text={tool.output} label="Copy the output" />
          </div>
        )}
      </Collapsible.Content>
    </Collapsible.Root>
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
