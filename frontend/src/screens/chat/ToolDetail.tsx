import type { ToolStarted } from "../../api/types";
import { visible } from "../../format";
import { parseDiff, type Kind } from "./diff";

interface Props {
  tool: Pick<ToolStarted, "command" | "diff" | "input">;
  /** The file that the heading above names already. */
  named?: string;
}

/** All of what a tool runs or changes: its command, its diff, or else its input. */
export function ToolDetail({ tool, named }: Props) {
  if (tool.command) return <pre className="code before:text-muted before:content-['$_']">{visible(tool.command)}</pre>;
  if (tool.diff) return <Diff diff={tool.diff} named={named} />;
  return <pre className="code">{visible(JSON.stringify(tool.input ?? {}, null, 2))}</pre>;
}

const looks: Record<Kind, string> = {
  file: "font-medium",
  hunk: "text-muted",
  added: "bg-good/12",
  removed: "bg-bad/12",
  same: "",
};

function Diff({ diff, named }: { diff: string; named?: string }) {
  const lines = parseDiff(visible(diff));
  const [file, hunk] = lines;
  const repeatsHeading = file?.kind === "file" && file.text === named && hunk?.kind === "hunk";
  return (
    <pre className="code px-0">
      {lines.slice(repeatsHeading ? 2 : 0).map(({ kind, text }, index) => (
        <div key={index} className={`min-h-lh px-3 ${looks[kind]}`}>
          {text}
        </div>
      ))}
    </pre>
  );
}
