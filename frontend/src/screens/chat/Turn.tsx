// The two ends of a turn: its prompt and its last line, with what the user can do there.

import { GitBranch, Pencil, Rewind, RotateCw } from "lucide-react";
import { use, useState } from "react";
import { IconButton } from "../../components/Button";
import { CopyButton } from "../../components/CopyButton";
import { dataUrl } from "../../thread/convert";
import type { AssistantMessage, UserMessage } from "../../thread/fold";
import { anyChangedFiles } from "../changes/state";
import { StepDialog } from "../changes/StepDialog";
import { TurnChanges } from "../changes/TurnChanges";
import { ReplayButton } from "../compare/ReplayButton";
import { retry, startEdit, startFork, turnsFrom } from "./branch";
import { ChatContext } from "./ChatContext";
import { Picture, Prompt } from "./Messages";
import { spendFacts } from "./Spent";

export function PromptRow({ prompt, index }: { prompt: UserMessage; index: number }) {
  const { sessionId, canBranch } = use(ChatContext);
  const [rewinding, setRewinding] = useState(false);
  async function rewind() {
    if (await anyChangedFiles(turnsFrom(sessionId, index))) setRewinding(true);
    else startEdit(sessionId, index);
  }
  return (
    <div className="group flex flex-col items-end gap-1.5 pt-4 pb-2">
      {prompt.images.map((image, at) => (
        <Picture key={at} image={dataUrl(image)} />
      ))}
      <div className="flex max-w-full items-end gap-1">
        <div className="mb-1.25 flex opacity-0 group-hover:opacity-100 focus-within:opacity-100">
          <CopyButton text={prompt.text} label="Copy the message" />
          {canBranch && (
            <>
              <IconButton label="Edit and resend" onClick={() => startEdit(sessionId, index)}>
                <Pencil />
              </IconButton>
              <IconButton label="Rewind to here" onClick={() => void rewind()}>
                <Rewind />
              </IconButton>
            </>
          )}
        </div>
        {prompt.text && <Prompt text={prompt.text} />}
      </div>
      {rewinding && (
        <StepDialog
          step={{ sessionId, undo: turnsFrom(sessionId, index) }}
          title="Rewind to this message?"
          description="The changes of this turn and all later ones are undone, and the message comes back for you to edit. This session is kept, and Redo brings its changes back."
          action="Rewind"
          onDone={() => startEdit(sessionId, index, "rewind")}
          onClose={() => setRewinding(false)}
        />
      )}
    </div>
  );
}

const endings: Partial<Record<AssistantMessage["status"], string>> = {
  cancelled: "Stopped",
  failed: "Failed",
  timeout: "Timed out",
  interrupted: "Interrupted: Paddock closed unexpectedly",
};

export function EndingRow({ answer, index }: { answer: AssistantMessage; index: number }) {
  const { sessionId, canBranch, embedded } = use(ChatContext);
  const [retrying, setRetrying] = useState(false);
  const [asking, setAsking] = useState(false);
  const lastText = answer.parts.findLast((part) => part.type === "text");
  const facts = [endings[answer.status], answer.spend.model, ...spendFacts(answer.spend)].filter(Boolean);
  const sendAgain = () => {
    setRetrying(true);
    void retry(sessionId, index).finally(() => setRetrying(false));
  };
  async function askOrRetry() {
    if (await anyChangedFiles(turnsFrom(sessionId, index))) setAsking(true);
    else sendAgain();
  }
  return (
    <>
      {!embedded && <TurnChanges sessionId={sessionId} runId={answer.runId} />}
      <div className="flex min-h-7 items-center text-xs text-muted wrap-anywhere *:first:-ml-1.75">
        {lastText?.type === "text" && <CopyButton text={lastText.text} label="Copy the answer" />}
        {canBranch && (
          <>
            <IconButton label="Retry" disabled={retrying} onClick={() => void askOrRetry()}>
              <RotateCw />
            </IconButton>
            <IconButton label="Fork from here" onClick={() => startFork(sessionId, index)}>
              <GitBranch />
            </IconButton>
            <ReplayButton runId={answer.runId} />
          </>
        )}
        <span className="pl-1.75">{facts.join(" · ")}</span>
      </div>
      {asking && (
        <StepDialog
          step={{ sessionId, undo: turnsFrom(sessionId, index) }}
          title="Undo the changes before retrying?"
          description="The new session will not know of this turn or later ones, and would find the files as they left them."
          action="Undo and retry"
          instead={{ label: "Keep them and retry", run: sendAgain }}
          onDone={sendAgain}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
