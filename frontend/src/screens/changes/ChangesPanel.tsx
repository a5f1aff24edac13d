import { GitCommitHorizontal, Hand, Layers, Maximize2, Minimize2, Redo2, X } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import type { ChangedTurn, ReviewScope } from "../../api/types";
import { Button, IconButton } from "../../components/Button";
import { Picker, type Choice } from "../../components/Picker";
import { formatCount } from "../../format";
import { navigate } from "../../shell/memory";
import { useChatState } from "../chat/chats";
import { CommentsBar } from "./CommentsBar";
import { CommitDialog } from "./CommitDialog";
import { DiffView } from "./DiffView";
import { hideChanges, sessionOfRun, showChanges, useTurns } from "./state";
import { RedoDialog } from "./StepDialog";

interface Props {
  scope: ReviewScope;
  /** It hides the chat. */
  covers: boolean;
  /** It is unset where there is no room for both. */
  onEnlarge?: (enlarged: boolean) => void;
}

export function ChangesPanel({ scope, covers, onEnlarge }: Props) {
  const { sessionId } = scope;
  const { turns = [], canRedo = false } = useTurns(sessionId).data ?? {};
  const { pending, running } = useChatState(sessionId);
  const [asking, setAsking] = useState<"commit" | "redo">();
  const close = () => setAsking(undefined);
  const choices: Choice[] = [
    { value: "", label: "All turns" },
    ...turns.filter(({ files }) => files > 0).map(choiceOf),
  ];
  if (scope.runId && sessionOfRun(scope.runId) !== sessionId)
    choices.push({ value: scope.runId, label: "A turn before the fork" });

  function showChat() {
    hideChanges(sessionId);
    navigate({ screen: "chat", sessionId });
  }
  // In the chat, Esc stops the run.
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Escape" || event.defaultPrevented) return;
    event.preventDefault();
    hideChanges(sessionId);
  }
  return (
    <div tabIndex={-1} className="flex min-h-0 flex-1 flex-col outline-none" onKeyDown={onKeyDown}>
      <div className="flex h-11 shrink-0 items-center gap-1 border-b pr-2 pl-4">
        <h2 className="pr-1 font-medium">Changes</h2>
        <Picker
          label="Show"
          icon={Layers}
          value={scope.runId ?? ""}
          choices={choices}
          onChange={(runId) => showChanges(sessionId, runId || undefined)}
        />
        <span className="flex-1" />
        {canRedo && (
          <Button look="quiet" disabled={running} onClick={() => setAsking("redo")}>
            <Redo2 /> Redo
          </Button>
        )}
        <Button onClick={() => setAsking("commit")}>
          <GitCommitHorizontal /> Commit…
        </Button>
        {onEnlarge && (
          <IconButton label={covers ? "Show the chat too" : "Use the whole width"} onClick={() => onEnlarge(!covers)}>
            {covers ? <Minimize2 /> : <Maximize2 />}
          </IconButton>
        )}
        <IconButton label="Close Changes" onClick={() => hideChanges(sessionId)}>
          <X />
        </IconButton>
      </div>
      {covers && pending.length > 0 && (
        <p role="status" className="flex shrink-0 items-center gap-2 border-b bg-panel py-1 pr-2 pl-4">
          <Hand className="text-warn" /> <span className="flex-1">The agent needs you.</span>
          <Button onClick={showChat}>Show the chat</Button>
        </p>
      )}
      <DiffView scope={scope} />
      <CommentsBar sessionId={sessionId} onSent={() => covers && hideChanges(sessionId)} />
      {asking === "commit" && <CommitDialog scope={scope} onClose={close} />}
      {asking === "redo" && <RedoDialog sessionId={sessionId} onClose={close} />}
    </div>
  );
}

function choiceOf({ runId, number, files, undone }: ChangedTurn): Choice {
  return { value: runId, label: `Turn ${number}`, hint: formatCount(files, "file") + (undone ? ", undone" : "") };
}
