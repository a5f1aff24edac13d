import type { ToolStarted } from "../../api/types";
import { visible } from "../../format";
import { parseDiff, type Kind } from "./diff";

/** All of what a tool runs or changes: its command, its diff, or else its input. */
export function ToolDetail({ tool }: { tool: Pick<ToolStarted, "command" | "diff" | "input"> }) {
  if (tool.command) return <pre className="code before:text-muted before:content-['$_']">{visible(tool.command)}</pre>;
  if (tool.diff) return <Diff diff={tool.diff} />;
  return <pre className="code">{visible(JSON.stringify(tool.input ?? {}, null, 2))}</pre>;
}

const looks: Record<Kind, string> = {
  file: "font-medium",
  hunk: "text-muted",
  added: "bg-good/12",
  removed: "bg-bad/12",
  same: "",
};

function Diff({ diff }: { diff: string }) {
  return (
    <pre className="code px-0">
      {parseDiff(visible(diff)).map(({ kind, text }, index) => (
        <div key={index} className={`min-h-lh px-3 ${looks[kind]}`}>
          {text}
        </div>
      ))}
    </pre>
  );
}
