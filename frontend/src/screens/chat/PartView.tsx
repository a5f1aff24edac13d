import { memo } from "react";
import type { Part, ToolPart } from "../../thread/fold";
import { CodeBlock } from "./CodeBlock";
import { Markdown } from "./Markdown";
import { ErrorCard, NoticeLine, Reasoning } from "./Messages";
import { PlanCard } from "./Plan";
import { AnsweredQuestions } from "./Questions";
import { SignInOffer } from "./SignInOffer";
import { SubagentCard } from "./SubagentCard";
import { ToolCard } from "./ToolCard";

interface Props {
  part: Part;
  /** Text is a command's output, not Markdown. */
  plain?: boolean;
  /** A tool's change starts closed, even if it is short. */
  closed?: boolean;
}

/** Draws a part of an answer, or a step of a subagent. */
export const PartView = memo(function PartView({ part, plain, closed }: Props) {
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
      return <Tool tool={part} closed={closed} />;
    case "notice":
      return <NoticeLine data={part} />;
    case "error":
      return <ErrorCard data={part}>{part.code === "AUTH" && <SignInOffer />}</ErrorCard>;
  }
});

function Tool({ tool, closed }: { tool: ToolPart; closed?: boolean }) {
  const { plan, questions } = tool.request ?? {};
  if (plan) return <PlanCard tool={tool} plan={plan} />;
  if (questions) return <AnsweredQuestions tool={tool} questions={questions} />;
  if (tool.steps) return <SubagentCard tool={tool} steps={tool.steps} renderStep={renderStep} />;
  return <ToolCard data={tool} closed={closed} />;
}

const renderStep = (step: Part) => <PartView part={step} />;
