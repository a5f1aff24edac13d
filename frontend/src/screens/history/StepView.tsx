import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { memo, useEffect, useRef } from "react";
import { call, messageOf } from "../../api/bridge";
import type { Entry, Step } from "../../api/types";
import { clip } from "../../format";
import { dataUrl } from "../../thread/convert";
import type { ToolPart } from "../../thread/fold";
import { CodeBlock } from "../chat/CodeBlock";
import { Markdown } from "../chat/Markdown";
import { ErrorCard, NoticeLine, Picture, Prompt, Reasoning } from "../chat/Messages";
import { ToolCard } from "../chat/ToolCard";
import { highlight } from "./highlight";
import { termsOf, useView } from "./view";

export function estimateHeight({ role, size }: Entry) {
  const text = 23 * Math.ceil(size / 80);
  if (role === "user") return 42 + Math.min(text, 368);
  if (role === "assistant") return 10 + Math.min(text, 20_000);
  return role === "tool" ? 44 : 30;
}

interface Props {
  sessionId: string;
  entry: Entry;
  /** Answers are a command's output, not Markdown. */
  plain: boolean;
  /** A search led here. */
  found: boolean;
}

export const StepView = memo(function StepView({ sessionId, entry, plain, found }: Props) {
  const { data: step, error } = useQuery({
    queryKey: ["step", sessionId, entry],
    queryFn: () => call("step", { sessionId, id: entry.id }),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 20_000,
  });
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (found && step && element.current) return highlight(element.current, termsOf(useView.getState().text));
  }, [found, step]);
  if (error) return <p className="py-1.25 text-bad">{messageOf(error)}</p>;
  if (!step) return <div aria-busy style={{ height: estimateHeight(entry) }} />;
  return (
    <div ref={element} className={`py-1.25 ${entry.subagent ? "ml-4.5 border-l pl-4" : ""}`}>
      <Content step={step} plain={plain} open={found} />
    </div>
  );
});

function Content({ step, plain, open }: { step: Step; plain: boolean; open: boolean }) {
  const { role, kind, text, code = "", fix = "" } = step.message;
  if (role === "tool") return <ToolCard data={toolOf(step)} open={open} />;
  if (kind === "error") return <ErrorCard data={{ code, message: text, fix }} />;
  if (role === "system") return <NoticeLine data={{ code, message: clip(text) }} />;
  if (role === "user") {
    return (
      <div className="flex flex-col items-end gap-1.5 py-2 pl-12">
        {step.images?.map((image, index) => (
          <Picture key={index} image={dataUrl(image)} />
        ))}
        <Prompt text={text} />
      </div>
    );
  }
  if (plain) return <CodeBlock code={text} language="stdout" />;
  return role === "reasoning" ? <Reasoning text={clip(text)} open={open} /> : <Markdown text={clip(text)} />;
}

/** A fork may start with a result whose call it has inherited. */
function toolOf({ message, outcome = message.kind === "tool_result" ? message : undefined }: Step): ToolPart {
  const { id, toolName, input, summary, command, diff } = message;
  const ended = outcome?.kind === "denial" ? "denied" : outcome?.failed ? "failed" : "done";
  const state = outcome ? ended : "unanswered";
  return {
    type: "tool",
    id,
    name: toolName || "Result",
    input,
    summary,
    command,
    diff,
    state,
    output: outcome?.text ?? "",
  };
}
