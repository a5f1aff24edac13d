import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { common, createLowlight } from "lowlight";
import { createContext, use, useMemo, type ReactNode } from "react";
import * as jsx from "react/jsx-runtime";
import { CopyButton } from "../../components/CopyButton";
import { clip } from "../../format";

const lowlight = createLowlight(common);

/** Longer code takes too long to highlight. */
const highlightLimit = 20_000;

/** While code streams in, only this much of it is highlighted, since each token starts that again. */
const streamingLimit = 2000;

/** The code is in the text that the agent is writing now. */
export const StreamingContext = createContext(false);

function highlight(code: string, language: string) {
  if (code.length > highlightLimit || !lowlight.registered(language)) return;
  return toJsxRuntime(lowlight.highlight(language, code), jsx) as ReactNode;
}

interface Props {
  code: string;
  language: string;
  /** Picks what is drawn of a long text. */
  shorten?: (text: string) => string;
}

export function CodeBlock({ code, language, shorten = clip }: Props) {
  const head = use(StreamingContext) ? code.slice(0, streamingLimit) : code;
  const highlighted = useMemo(() => highlight(head, language), [head, language]);
  return (
    <figure className="overflow-hidden rounded-lg border bg-panel">
      <figcaption className="flex items-center justify-between border-b pl-3 text-xs text-muted">
        <span>{language}</span>
        <CopyButton text={code} label="Copy the code" />
      </figcaption>
      <pre className="code">
        {highlighted}
        {shorten(highlighted ? code.slice(head.length) : code)}
      </pre>
    </figure>
  );
}
