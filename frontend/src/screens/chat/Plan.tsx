// A plan that an agent proposes: its card in the thread, and the ways to answer it.

import { ClipboardList } from "lucide-react";
import { useRef, useState } from "react";
import type { PermissionMode } from "../../api/types";
import { Button } from "../../components/Button";
import { CopyButton } from "../../components/CopyButton";
import type { ToolPart } from "../../thread/fold";
import { Markdown } from "./Markdown";
import type { Decision } from "./Request";
import { KeyHint, useRequestKeys } from "./useRequestKeys";

function outcomeOf({ state, resolved, request }: ToolPart) {
  if (state === "stopped") return "Stopped";
  const kind = request?.options.find(({ optionId }) => optionId === resolved?.optionId)?.kind;
  if (state === "denied" || kind?.startsWith("reject")) return "Kept planning";
  if (!resolved) return undefined;
  if (resolved.mode === "accept-edits") return "Accepted, with automatic edits";
  return resolved.mode === "ask" ? "Accepted, asking first" : "Accepted";
}

export function PlanCard({ tool, plan }: { tool: ToolPart; plan: string }) {
  return (
    <section aria-label="Plan" className="my-1.5 overflow-hidden rounded-xl border">
      <header className="flex items-center gap-2 border-b bg-panel py-0.5 pr-1 pl-4">
        <ClipboardList className="text-muted" />
        <h2 className="flex-1 font-medium">Plan</h2>
        <span className="text-xs text-muted">{outcomeOf(tool)}</span>
        <CopyButton text={plan} label="Copy the plan" />
      </header>
      <div className="px-4 py-3">
        <Markdown text={plan} />
      </div>
      {tool.state === "denied" && tool.output && (
        <p className="border-t px-4 py-2 whitespace-pre-wrap text-muted wrap-anywhere">{tool.output}</p>
      )}
    </section>
  );
}

export function PlanAnswers({ decide }: { decide: (decision: Decision) => void }) {
  const [comment, setComment] = useState("");
  const commentField = useRef<HTMLInputElement>(null);
  const accept = (mode: PermissionMode) => decide({ kind: "allow_once", mode });
  const keepPlanning = () => decide({ kind: "reject_once", reason: comment.trim() });
  const askForComment = () => {
    if (document.activeElement === commentField.current) keepPlanning();
    else commentField.current?.focus();
  };
  useRequestKeys([() => accept("accept-edits"), () => accept("ask"), askForComment]);
  return (
    <div className="flex shrink-0 flex-col gap-2">
      <div className="flex flex-wrap gap-2">
        <Button look="primary" aria-keyshortcuts="Alt+1" onClick={() => accept("accept-edits")}>
          Accept and edit automatically <KeyHint digit={1} />
        </Button>
        <Button aria-keyshortcuts="Alt+2" onClick={() => accept("ask")}>
          Accept and ask <KeyHint digit={2} />
        </Button>
      </div>
      <form
        className="flex gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          keepPlanning();
        }}
      >
        <Button type="submit" aria-keyshortcuts="Alt+3">
          Keep planning <KeyHint digit={3} />
        </Button>
        <input
          ref={commentField}
          aria-label="Comment on the plan"
          placeholder="Say what to change (optional)"
          className="field h-7! min-w-0 flex-1"
          value={comment}
          onChange={({ target }) => setComment(target.value)}
        />
      </form>
    </div>
  );
}
