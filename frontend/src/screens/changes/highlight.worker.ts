import { common, createLowlight } from "lowlight";
import type { Job, Token } from "./highlight";

const lowlight = createLowlight(common);

// Most extensions are names that highlight.js knows already.
lowlight.registerAlias({
  xml: ["vue", "svelte", "htm", "csproj"],
  ini: ["cfg", "env"],
  python: ["pyi"],
  ruby: ["gemfile"],
});

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

function tokensOf({ path, text }: Job) {
  const language = path.split(/[./]/).at(-1)?.toLowerCase() ?? "";
  if (!lowlight.registered(language)) return [];
  let line: Token[] = [];
  const lines = [line];
  function add(node: Node, look: string) {
    if (node.type === "element") {
      const [own = look] = node.properties.className ?? [];
      for (const child of node.children) add(child, own);
    } else if (node.type === "text") {
      for (const [at, piece] of node.value.split("\n").entries()) {
        if (at > 0) lines.push((line = []));
        if (piece) line.push([look, piece.length]);
      }
    }
  }
  for (const node of lowlight.highlight(language, text).children) add(node, "");
  return lines;
}

self.onmessage = ({ data }: MessageEvent<Job>) => self.postMessage(tokensOf(data));
