import { Bot } from "lucide-react";
import { Fragment, useState, type ReactNode } from "react";
import { formatCount } from "../../format";
import type { Part, ToolPart } from "../../thread/fold";
import { Disclosure } from "./Disclosure";
import { Markdown } from "./Markdown";
import { ToolHeading } from "./ToolCard";

/** While a subagent works, only this many of its latest steps show. */
const latestSteps = 5;

interface Props {
  tool: ToolPart;
  steps: Part[];
  renderStep: (step: Part) => ReactNode;
}

/** A call that started a subagent, with that subagent's steps under it. */
export function SubagentCard({ tool, steps, renderStep }: Props) {
  const [showsAll, setShowsAll] = useState(false);
  const running = tool.state === "running" || !!tool.inBackground;
  const hidden = running && !showsAll ? Math.max(0, steps.length - latestSteps) : 0;
  const calls = steps.filter(({ type }) => type === "tool").length;
  // Its last words are its report, where the agent streams those.
  const hasReported = steps.at(-1)?.type === "text";
  const showsOutput = tool.output && !running && (tool.state !== "done" || !hasReported);
  const state = tool.inBackground && !hasReported ? "running" : tool.state;
  const heading = (
    <ToolHeading tool={{ ...tool, state }} icon={Bot}>
      {calls > 0 && <span className="shrink-0 text-xs">{formatCount(calls, "step")}</span>}
    </ToolHeading>
  );
  return (
    <Disclosure id={tool.id} open={running || tool.state === "failed"} heading={heading}>
      <div role="group" aria-label="Subagent’s steps" className="ml-1.5 border-l pl-3.75 [&_.markdown]:text-sm">
        {hidden > 0 && (
          <button type="button" className="h-7 text-xs text-muted hover:text-ink" onClick={() => setShowsAll(true)}>
            Show {hidden} earlier
          </button>
        )}
        {steps.slice(hidden).map((step, index) => (
          <Fragment key={hidden + index}>{renderStep(step)}</Fragment>
        ))}
        {showsOutput && (
          <div className="py-1.5">
            <Markdown text={tool.output} />
          </div>
        )}
      </div>
    </Disclosure>
  );
}
