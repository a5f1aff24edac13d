import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { common, createLowlight } from "lowlight";
import { useMemo, type ReactNode } from "react";
import * as jsx from "react/jsx-runtime";
import { CopyButton } from "../../components/CopyButton";
import { clip } from "../../format";

const lowlight = createLowlight(common);

/** Past this, highlighting again at every token would hold the stream up. */
const highlightLimit = 20_000;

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
  const content = useMemo(() => highlight(code, language), [code, language]);
  return (
    <figure className="overflow-hidden rounded-lg border bg-panel">
      <figcaption className="flex items-center justify-between border-b pl-3 text-xs text-muted">
        <span>{language}</span>
        <CopyButton text={code} label="Copy the code" />
      </figcaption>
      <pre className="code">{content ?? shorten(code)}</pre>
    </figure>
  );
}
