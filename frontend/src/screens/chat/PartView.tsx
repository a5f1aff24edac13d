import { memo } from "react";
import type { Part, ToolPart } from "../../thread/fold";
import { CodeBlock } from "./CodeBlock";
import { Markdown } from "./Markdown";
import { ErrorCard, NoticeLine, Reasoning } from "./Messages";
import { PlanCard } from "./Plan";
import { AnsweredQuestions } from "./Questions";
import { SubagentCard } from "./SubagentCard";
import { ToolCard } from "./ToolCard";

/** Draws a part of an answer, or a step of a subagent. Where it is `plain`, text is a command's output. */
export const PartView = memo(function PartView({ part, plain }: { part: Part; plain?: boolean }) {
  switch (part.type) {
    case "text":
      return (
        <div className="py-1.5">
          {plain ? <CodeBlock code={part.text} language="stdout" /> : <Markdown text={part.text} />}
        </div>
      );
    case "reasoning":
      return <Reasoning id={part.id} text={part.text} />;
    case "tool":
      return <Tool tool={part} />;
    case "notice":
      return <NoticeLine data={part} />;
    case "error":
      return <ErrorCard data={part} />;
  }
});

function Tool({ tool }: { tool: ToolPart }) {
  const { plan, questions } = tool.request ?? {};
  if (plan) return <PlanCard tool={tool} plan={plan} />;
  if (questions) return <AnsweredQuestions tool={tool} questions={questions} />;
  if (tool.steps) return <SubagentCard tool={tool} steps={tool.steps} renderStep={renderStep} />;
  return <ToolCard data={tool} />;
}

const renderStep = (step: Part) => <PartView part={step} />;
