import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { memo, useEffect, useRef } from "react";
import { call, messageOf } from "../../api/bridge";
import type { Entry, Step } from "../../api/types";
import { dataUrl } from "../../thread/convert";
import type { ToolPart } from "../../thread/fold";
import { CodeBlock } from "../chat/CodeBlock";
import { Markdown } from "../chat/Markdown";
import { ErrorCard, NoticeLine, Picture, Prompt, Reasoning } from "../chat/Messages";
import { Todos } from "../chat/Todos";
import { ToolCard } from "../chat/ToolCard";
import { excerpt } from "./excerpt";
import type { Match } from "./FindBar";
import { highlight } from "./highlight";
import { UndoneMark } from "./UndoneMark";
import { termsOf } from "./view";

export function estimateHeight({ role, size }: Entry) {
  const text = 23 * Math.ceil(size / 80);
  if (role === "user") return 42 + Math.min(text, 368);
  if (role === "assistant") return 10 + Math.min(text, 20_000);
  return role === "tool" ? 38 : 30;
}

interface Props {
  sessionId: string;
  entry: Entry;
  /** Answers are a command's output, not Markdown. */
  plain: boolean;
  /** Set if a search led to one of this step's messages. */
  match?: Match;
}

export const StepView = memo(function StepView({ sessionId, entry, plain, match }: Props) {
  const { data: step, error } = useQuery({
    queryKey: ["step", sessionId, entry],
    queryFn: () => call("step", entry),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 20_000,
  });
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!match || !step || !element.current) return;
    // The command may have the words too, but the hit is in what it printed.
    const output =
      match.messageId === step.outcome?.id ? element.current.querySelector<HTMLElement>("[data-output]") : null;
    return highlight(output ?? element.current, termsOf(match.query));
  }, [match, step]);
  if (error) return <p className="py-1.25 text-bad">{messageOf(error)}</p>;
  if (!step) return <div aria-busy style={{ height: estimateHeight(entry) }} />;
  return (
    <div ref={element} className={`py-1.25 ${entry.subagent ? "ml-4.5 border-l pl-4" : ""}`}>
      {step.message.undone && (
        <p className={step.message.role === "user" ? "text-right" : "mb-1"}>
          <UndoneMark />
        </p>
      )}
      <div className={step.message.undone ? "opacity-70" : ""}>
        <Content step={step} plain={plain} match={match} />
      </div>
    </div>
  );
});

function Content({ step, plain, match }: { step: Step; plain: boolean; match?: Match }) {
  const { role, kind, text, code = "", fix = "", todos } = step.message;
  const open = !!match;
  const shorten = (text: string) => excerpt(text, termsOf(match?.query ?? ""));
  // A list that was refused, or whose result a search has found, is shown as the call that it was.
  const needsResult = !!step.outcome && (!!step.outcome.failed || step.outcome.id === match?.messageId);
  if (todos && !needsResult) return <Todos items={todos} compact={false} open={open} />;
  if (role === "tool") return <ToolCard data={toolOf(step)} open={open} shorten={shorten} />;
  if (kind === "error") return <ErrorCard data={{ code, message: text, fix }} />;
  if (role === "system") return <NoticeLine data={{ code, message: shorten(text) }} />;
  if (role === "user") {
    const words = withoutMarks(text, step.images?.length ?? 0);
    return (
      <div className="flex flex-col items-end gap-1.5 py-2 pl-12">
        {step.images?.map((image, index) => (
          <Picture key={index} image={dataUrl(image)} />
        ))}
        {words && <Prompt text={shorten(words)} />}
      </div>
    );
  }
  if (plain) return <CodeBlock code={text} language="stdout" shorten={shorten} />;
  return role === "reasoning" ? <Reasoning text={shorten(text)} open={open} /> : <Markdown text={shorten(text)} />;
}

/** Takes out what stands in the text for the images that are shown. */
function withoutMarks(text: string, images: number) {
  const lines = text.split("\n");
  const words = lines.filter((line) => line !== "[image]");
  return lines.length - words.length <= images ? words.join("\n") : text;
}

/** A result may have no call, where its source had lost its start. */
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
