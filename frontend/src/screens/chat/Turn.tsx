// The two ends of a turn: its prompt and its last line, with what the user can do there.

import { GitBranch, Pencil, RotateCw } from "lucide-react";
import { use, useState } from "react";
import { IconButton } from "../../components/Button";
import { CopyButton } from "../../components/CopyButton";
import { dataUrl } from "../../thread/convert";
import type { AssistantMessage, UserMessage } from "../../thread/fold";
import { retry, startEdit, startFork } from "./branch";
import { ChatContext } from "./ChatContext";
import { Picture, Prompt } from "./Messages";
import { spendFacts } from "./Spent";

export function PromptRow({ prompt, index }: { prompt: UserMessage; index: number }) {
  const { sessionId, canBranch } = use(ChatContext);
  return (
    <div className="group flex flex-col items-end gap-1.5 pt-4 pb-2">
      {prompt.images.map((image, at) => (
        <Picture key={at} image={dataUrl(image)} />
      ))}
      <div className="flex max-w-full items-end gap-1">
        <div className="mb-1.25 flex opacity-0 group-hover:opacity-100 focus-within:opacity-100">
          <CopyButton text={prompt.text} label="Copy the message" />
          {canBranch && (
            <IconButton label="Edit and resend" onClick={() => startEdit(sessionId, index)}>
              <Pencil />
            </IconButton>
          )}
        </div>
        {prompt.text && <Prompt text={prompt.text} />}
      </div>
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
  const { sessionId, canBranch } = use(ChatContext);
  const [retrying, setRetrying] = useState(false);
  const lastText = answer.parts.findLast((part) => part.type === "text");
  const facts = [endings[answer.status], answer.spend.model, ...spendFacts(answer.spend)].filter(Boolean);
  const sendAgain = () => {
    setRetrying(true);
    void retry(sessionId, index).finally(() => setRetrying(false));
  };
  return (
    <div className="flex min-h-7 items-center text-xs text-muted wrap-anywhere *:first:-ml-1.75">
      {lastText?.type === "text" && <CopyButton text={lastText.text} label="Copy the answer" />}
      {canBranch && (
        <>
          <IconButton label="Retry" disabled={retrying} onClick={sendAgain}>
            <RotateCw />
          </IconButton>
          <IconButton label="Fork from here" onClick={() => startFork(sessionId, index)}>
            <GitBranch />
          </IconButton>
        </>
      )}
      <span className="pl-1.75">{facts.join(" · ")}</span>
    </div>
  );
}
