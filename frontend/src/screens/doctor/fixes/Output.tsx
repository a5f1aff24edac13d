import { CircleCheck } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { messageOf } from "../../../api/bridge";
import { CopyButton } from "../../../components/CopyButton";
import { visible } from "../../../format";

/** What a program prints, with its last line in view. */
export function Output({ lines }: { lines: string[] }) {
  const box = useRef<HTMLPreElement>(null);
  const text = visible(lines.join("\n"));
  useEffect(() => box.current?.scrollTo(0, box.current.scrollHeight), [text]);
  if (!text) return null;
  return (
    <pre
      ref={box}
      role="log"
      aria-label="Output"
      tabIndex={0}
      className="code max-h-36 shrink-0 overflow-y-auto rounded-md border text-muted"
    >
      {text}
    </pre>
  );
}

export function Command({ text }: { text: string }) {
  return (
    <div className="flex items-start rounded-md border bg-panel">
      <code className="code flex-1">{visible(text)}</code>
      <CopyButton text={text} label="Copy the command" />
    </div>
  );
}

export function Problem({ error }: { error: unknown }) {
  if (!error) return null;
  return (
    <p role="alert" className="whitespace-pre-wrap text-bad wrap-anywhere">
      {messageOf(error)}
    </p>
  );
}

export function Success({ children }: { children: ReactNode }) {
  return (
    <p role="status" className="flex gap-2 font-medium">
      <CircleCheck className="mt-0.75 text-good" /> {children}
    </p>
  );
}
