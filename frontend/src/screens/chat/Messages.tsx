// The plain kinds of message, which the chat and History draw alike.

import { Brain, CircleAlert, FoldVertical, Hourglass, Info, MessageSquare, Webhook } from "lucide-react";
import type { ReactNode } from "react";
import type { Notice, RunError } from "../../api/types";
import { Fix } from "../../components/Fix";
import { clip } from "../../format";
import { CodeBlock } from "./CodeBlock";
import { Disclosure } from "./Disclosure";
import { Markdown } from "./Markdown";

export function Prompt({ text }: { text: string }) {
  return (
    <div className="max-h-96 min-w-0 overflow-y-auto rounded-xl bg-bubble px-3.5 py-2">
      <p className="text-base whitespace-pre-wrap wrap-anywhere">{clip(text)}</p>
    </div>
  );
}

/** A prompt as one line, which opens. */
export function FoldedPrompt({ id, text }: { id: string; text: string }) {
  const heading = (
    <>
      <MessageSquare role="img" aria-label="Prompt" />
      <span className="truncate text-ink">{text.slice(0, 200)}</span>
    </>
  );
  return (
    <div className="my-1.5 rounded-lg bg-bubble px-2.5">
      <Disclosure id={id} open={false} heading={heading}>
        <p tabIndex={0} className="code max-h-60 overflow-y-auto px-0!">
          {clip(text)}
        </p>
      </Disclosure>
    </div>
  );
}

export function Picture({ image }: { image: string }) {
  return <img src={image} alt="Attached image" className="max-h-48 rounded-lg border" />;
}

export function Reasoning({ id = "", text, open = false }: { id?: string; text: string; open?: boolean }) {
  const heading = (
    <>
      <Brain />
      <span className="font-medium">Reasoning</span>
      <span className="truncate group-aria-expanded:hidden">{text.slice(0, 200).replaceAll("**", "")}</span>
    </>
  );
  return (
    <Disclosure id={id} open={open} heading={heading}>
      <div className="ml-1.5 border-l pl-3.75 text-muted *:text-sm!">
        <Markdown text={text} />
      </div>
    </Disclosure>
  );
}

export function NoticeLine({ data: { code, message } }: { data: Notice }) {
  if (code === "stderr" || code === "log") {
    return (
      <div className="py-1.5">
        <CodeBlock code={message} language={code} />
      </div>
    );
  }
  if (code === "compacted") {
    return (
      <p className="flex items-center gap-2 py-2 text-xs text-muted wrap-anywhere">
        <span className="min-w-4 flex-1 border-t" />
        <FoldVertical /> {message}
        <span className="min-w-4 flex-1 border-t" />
      </p>
    );
  }
  return (
    <p className="flex gap-2 py-1 text-muted">
      {code === "hook" ? (
        <Webhook role="img" aria-label="Hook" className="mt-0.75" />
      ) : (
        <Info className="mt-0.75 text-warn" />
      )}
      <span className="min-w-0 whitespace-pre-wrap wrap-anywhere">{clip(message)}</span>
    </p>
  );
}

export function ErrorCard({ data, children }: { data: RunError; children?: ReactNode }) {
  // Nothing is broken, and the chat offers what to do.
  if (data.quotaSpent) {
    return (
      <p className="flex gap-2 py-1 text-muted wrap-anywhere">
        <Hourglass className="mt-0.75 text-warn" /> {data.message}
      </p>
    );
  }
  return (
    <div role="alert" className="my-1.5 flex gap-2 rounded-lg border border-bad/30 bg-bad/5 p-3">
      <CircleAlert className="mt-0.75 text-bad" />
      <div className="min-w-0 flex-1 space-y-2">
        <p className="whitespace-pre-wrap wrap-anywhere">{data.message}</p>
        {data.fix && <Fix text={data.fix} />}
        {children}
      </div>
    </div>
  );
}
