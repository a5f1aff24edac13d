import { MessagePrimitive, useAuiState } from "@assistant-ui/react";
import { ChevronRight, CircleAlert, Info } from "lucide-react";
import { Collapsible } from "radix-ui";
import type { Notice, RunError } from "../../api/types";
import { CopyButton } from "../../components/CopyButton";
import { clip } from "../../format";
import type { Ending } from "../../thread/convert";
import { Fix } from "../../components/Fix";
import { CodeBlock } from "./CodeBlock";
import { Markdown } from "./Markdown";
import { spendFacts } from "./Spent";
import { ToolCard } from "./ToolCard";

export function UserMessage() {
  return (
    <MessagePrimitive.Root className="flex flex-col items-end gap-1.5 pl-12">
      <MessagePrimitive.Parts components={{ Text: Prompt, Image: Picture, Empty: Nothing }} />
    </MessagePrimitive.Root>
  );
}

export function Prompt({ text }: { text: string }) {
  return (
    <p className="max-h-96 overflow-y-auto rounded-xl bg-selected px-3.5 py-2 text-base whitespace-pre-wrap wrap-anywhere">
      {clip(text)}
    </p>
  );
}

export function Picture({ image }: { image: string }) {
  return <img src={image} alt="Attached image" className="max-h-48 rounded-lg border" />;
}

export function Reasoning({ text, open }: { text: string; open?: boolean }) {
  return (
    <Collapsible.Root defaultOpen={open} className="group text-muted">
      <Collapsible.Trigger className="flex max-w-full items-center gap-1.5 rounded hover:text-ink">
        <ChevronRight className="transition-transform group-data-[state=open]:rotate-90" />
        <span className="font-medium">Reasoning</span>
        <span className="truncate group-data-[state=open]:hidden">{text.slice(0, 200).replaceAll("**", "")}</span>
      </Collapsible.Trigger>
      <Collapsible.Content className="mt-1 ml-1.5 border-l pl-3.5 *:text-sm!">
        <Markdown text={text} />
      </Collapsible.Content>
    </Collapsible.Root>
  );
}

export function NoticeLine({ data }: { data: Notice }) {
  if (data.code === "stderr" || data.code === "log") return <CodeBlock code={data.message} language={data.code} />;
  return (
    <p className="flex gap-2 text-muted wrap-anywhere">
      <Info className="mt-0.75 text-warn" /> {data.message}
    </p>
  );
}

export function ErrorCard({ data }: { data: RunError }) {
  return (
    <div role="alert" className="flex gap-2 rounded-lg border border-bad/30 bg-bad/5 p-3">
      <CircleAlert className="mt-0.75 text-bad" />
      <div className="min-w-0 flex-1 space-y-2">
        <p className="whitespace-pre-wrap wrap-anywhere">{data.message}</p>
        {data.fix && <Fix text={data.fix} />}
      </div>
    </div>
  );
}

const endings: Partial<Record<Ending["status"], string>> = {
  cancelled: "Stopped",
  failed: "Failed",
  timeout: "Timed out",
  interrupted: "Interrupted: Paddock closed unexpectedly",
};

function EndingLine({ data }: { data: Ending }) {
  const answer = useAuiState(({ message }) => message.parts.findLast((part) => part.type === "text")?.text);
  const facts = [endings[data.status], data.spend.model, ...spendFacts(data.spend)].filter(Boolean);
  if (facts.length === 0) return null;
  return (
    <div className="-mt-1 flex min-h-7 items-center gap-1 text-xs text-muted wrap-anywhere">
      {facts.join(" · ")}
      {answer && <CopyButton text={answer} label="Copy the answer" />}
    </div>
  );
}

const Nothing = () => null;

const by_name = { tool: ToolCard, notice: NoticeLine, error: ErrorCard, ending: EndingLine };
const modelParts = { Text: Markdown, Reasoning, Empty: Nothing, data: { by_name } };
const commandParts = {
  ...modelParts,
  Text: ({ text }: { text: string }) => <CodeBlock code={text} language="stdout" />,
};

export function AssistantMessage({ plain }: { plain: boolean }) {
  return (
    <MessagePrimitive.Root className="space-y-2.5 empty:hidden">
      <MessagePrimitive.Parts components={plain ? commandParts : modelParts} />
    </MessagePrimitive.Root>
  );
}
