import { FileDiff } from "lucide-react";
import { useState } from "react";
import { Button } from "../../components/Button";
import { formatCount } from "../../format";
import { useChatState } from "../chat/chats";
import { Counts } from "./Counts";
import { sessionOfRun, showChanges, useTurns } from "./state";
import { RedoDialog, UndoDialog } from "./StepDialog";

/** The line under a turn that changed files. */
export function TurnChanges({ sessionId, runId }: { sessionId: string; runId: string }) {
  const turn = useTurns(sessionOfRun(runId)).data?.turns.find((other) => other.runId === runId);
  const own = useTurns(sessionId).data;
  const { running } = useChatState(sessionId);
  const [asking, setAsking] = useState<"undo" | "redo">();
  if (!turn || turn.files === 0) return null;
  const undone = turn.undone || own?.undone.includes(runId);
  const close = () => setAsking(undefined);
  const small = "h-6! px-1.5! font-medium";
  return (
    <div className="flex min-h-7 flex-wrap items-center gap-x-2 text-xs text-muted">
      <FileDiff />
      <span className={undone ? "line-through" : ""}>{formatCount(turn.files, "file")} changed</span>
      {undone ? <span>Undone</span> : <Counts added={turn.added} removed={turn.removed} />}
      <span className="flex">
        <Button look="quiet" className={small} onClick={() => showChanges(sessionId, runId)}>
          Review
        </Button>
        {!undone && (
          <Button look="quiet" className={small} disabled={running} onClick={() => setAsking("undo")}>
            Undo
          </Button>
        )}
        {undone && own?.redoes.includes(runId) && (
          <Button look="quiet" className={small} disabled={running} onClick={() => setAsking("redo")}>
            Redo
          </Button>
        )}
      </span>
      {asking === "undo" && <UndoDialog sessionId={sessionId} runId={runId} onClose={close} />}
      {asking === "redo" && <RedoDialog sessionId={sessionId} onClose={close} />}
    </div>
  );
}
