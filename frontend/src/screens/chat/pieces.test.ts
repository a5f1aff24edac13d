import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import ReactMarkdown from "react-markdown";
import remarkGfm from "remark-gfm";
import { expect, it } from "vitest";
import { piecesOf } from "./pieces";

const lines = [
  ...["", "", "", "", "Some *words*", "# Title", "===", "---", "> quoted", "- item", "2. item", "  inside", "    code"],
  ...["```", "- ```js", "  ```", "~~~", "| a | b |", "|---|---|", "<!--", "-->", "<pre>", "</pre>", "- [x] done"],
];

// A fence that is never closed may end in one more blank line.
const html = (children: string) =>
  renderToStaticMarkup(createElement(ReactMarkdown, { remarkPlugins: [remarkGfm], children })).replaceAll(
    /\n+<\/code>/g,
    "</code>",
  );

it("cuts where the pieces render as the whole does", () => {
  let seed = 1;
  let cuts = 0;
  const anyLine = () => lines[(seed = (seed * 48271) % 2147483647) % lines.length];
  for (let round = 0; round < 300; round++) {
    const text = Array.from({ length: 30 }, anyLine).join("\n");
    const pieces = piecesOf(text, 30);
    cuts += pieces.length - 1;
    expect(pieces.join("")).toBe(text);
    expect(pieces.map(html).filter(Boolean).join("\n"), text).toBe(html(text));
  }
  expect(cuts).toBeGreaterThan(100);
}, 60_000);

it("changes only the last piece as the text grows", () => {
  const text = "A paragraph of some length.\n\n".repeat(400);
  const before = piecesOf(text.slice(0, 3500)).slice(0, -1);
  expect(before).toHaveLength(3);
  expect(piecesOf(text).slice(0, 3)).toEqual(before);
});

it("cuts a text that has grown as it does one that comes whole", () => {
  const text = "Some words.\n\n```\ncode\n\nmore\n```\n\n- item\n\n  inside\n\n".repeat(10);
  const heads = Array.from({ length: 60 }, (_, step) => text.slice(0, 9 * step));
  const grown = heads.map((head) => piecesOf(head, 30));
  const shrunk = heads.toReversed().map((head) => piecesOf(head, 30));
  expect(grown).toEqual(shrunk.toReversed());
  expect(grown.at(-1)?.length).toBeGreaterThan(10);
});

it("cuts between paragraphs that are nearly as long as a piece", () => {
  const paragraph = `${"word ".repeat(110)}\n\n`;
  expect(piecesOf(paragraph.repeat(8))).toEqual(Array(8).fill(paragraph));
});

it("leaves a text with a footnote whole", () => {
  expect(piecesOf("See this[^1].\n\n".repeat(400) + "[^1]: A note.")).toHaveLength(1);
});
