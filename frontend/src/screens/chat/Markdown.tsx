import { MarkdownTextPrimitive, type MarkdownTextPrimitiveProps } from "@assistant-ui/react-markdown";
import type { ComponentProps, MouseEvent } from "react";
import remarkGfm from "remark-gfm";
import { call } from "../../api/bridge";
import { CodeBlock } from "./CodeBlock";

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

const components: MarkdownTextPrimitiveProps["components"] = {
  a: Link,
  // Loading an image would tell its host whatever the agent put in the address.
  img: ({ src, alt }) => <Link href={src}>Image: {alt || src}</Link>,
  SyntaxHighlighter: CodeBlock,
};

const plugins = [remarkGfm];

/** Renders the current part. HTML in it is shown as text. */
export function Markdown() {
  return (
    <MarkdownTextPrimitive className="markdown" remarkPlugins={plugins} components={components} smooth={false} defer />
  );
}
