import { Hand } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/bridge";
import type { Calls, PermissionRequest } from "../../api/types";
import { visible } from "../../format";
import { Answers } from "./Answers";
import { focusMessageBox, showEnd } from "./focus";
import { PlanAnswers } from "./Plan";
import { Questions } from "./Questions";
import { ToolDetail } from "./ToolDetail";

export type Decision = Omit<Parameters<Calls["answer"]>[0], "sessionId" | "requestId">;

interface Props {
  sessionId: string;
  request: PermissionRequest;
  /** How many more requests wait behind this one. */
  more: number;
}

/** It takes no focus, so that an Enter that is meant for the composer allows nothing. */
export function Request({ sessionId, request, more }: Props) {
  const [sent, setSent] = useState(false);
  const decide = (decision: Decision) => {
    if (sent) return;
    setSent(true);
    focusMessageBox();
    showEnd();
    void call("answer", { sessionId, requestId: request.id, ...decision }).catch((error: unknown) => {
      setSent(false);
      throw error;
    });
  };
  const [title, ...rest] = visible(request.prompt).split("\n");
  return (
    <section
      role="alertdialog"
      aria-label={title}
      inert={sent}
      className="flex min-h-0 flex-col gap-2.5 rounded-xl border border-warn/45 bg-raised p-3 shadow-soft"
    >
      <h2 className="flex gap-2 font-medium">
        <Hand className="mt-0.75 text-warn" />
        <span className="flex-1 wrap-anywhere">{title}</span>
        {more > 0 && <span className="text-xs font-normal text-muted">{more} more waiting</span>}
      </h2>
      <Body request={request} explanation={rest.join("\n").trim()} decide={decide} />
    </section>
  );
}

interface BodyProps {
  request: PermissionRequest;
  explanation: string;
  decide: (decision: Decision) => void;
}

function Body({ request, explanation, decide }: BodyProps) {
  if (request.questions) return <Questions questions={request.questions} decide={decide} />;
  if (request.plan) return <PlanAnswers decide={decide} />; // The plan itself is in the thread.
  return (
    <>
      <div tabIndex={0} className="max-h-72 min-h-9 overflow-y-auto rounded-lg border bg-panel">
        {explanation && <p className="border-b px-3 py-2 whitespace-pre-wrap">{explanation}</p>}
        <ToolDetail tool={request} />
      </div>
      <Answers rule={request.options.find(({ kind }) => kind === "allow_always")?.rule} decide={decide} />
    </>
  );
}
