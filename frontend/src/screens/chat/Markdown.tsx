import { memo, type ComponentProps, type MouseEvent } from "react";
import ReactMarkdown, { type Components, type ExtraProps } from "react-markdown";
import remarkGfm from "remark-gfm";
import { call } from "../../api/bridge";
import { CodeBlock } from "./CodeBlock";
import { piecesOf } from "./pieces";

/** It has no href, so there is no way in which the window itself could follow it. */
function Link({ href, children }: ComponentProps<"a">) {
  if (!href || !/^(https?|mailto):/i.test(href)) return <span title={href}>{children}</span>;
  const open = (event: Pick<MouseEvent, "stopPropagation">) => {
    event.stopPropagation();
    void call("openLink", href);
  };
  return (
    <a role="link" tabIndex={0} title={href} onClick={open} onKeyDown={(event) => event.key === "Enter" && open(event)}>
      {children}
    </a>
  );
}

function Fenced({ node }: ExtraProps) {
  const [code] = node?.children ?? [];
  if (code?.type !== "element") return null;
  const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
  const [kind = ""] = Array.isArray(code.properties.className) ? code.properties.className : [];
  return <CodeBlock code={text} language={kind.replace("language-", "")} />;
}

const components: Components = {
  a: Link,
  // Loading an image would tell its host whatever the agent put in the address.
  img: ({ src, alt }) => <Link href={src}>Image: {alt || src}</Link>,
  pre: Fenced,
};

/** Tables, strikethrough, tasks, footnotes and bare links each need one of these. Looking for them slows parsing. */
const mayHaveGfm = /[|~@[]|:-|-:|:\/\/|www\./i;

const Piece = memo(function Piece({ text }: { text: string }) {
  return (
    <ReactMarkdown remarkPlugins={mayHaveGfm.test(text) ? [remarkGfm] : []} components={components}>
      {text}
    </ReactMarkdown>
  );
});

/** HTML in the text is shown as text. */
export function Markdown({ text }: { text: string }) {
  return (
    <div className="markdown">
      {piecesOf(text).map((piece, index) => (
        <Piece key={index} text={piece} />
      ))}
    </div>
  );
}

/** Draws one of the pieces that `piecesOf` has cut. */
export function MarkdownPiece({ text }: { text: string }) {
  return (
    <div className="markdown">
      <Piece text={text} />
    </div>
  );
}
