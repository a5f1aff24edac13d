import { fromMarkdown } from "mdast-util-from-markdown";

/** A link or a footnote may refer to a definition from anywhere in the text. It may be in a list or a quote. */
const definition = /^[\s>*+\d.)-]{0,40}\[[^\]\n]+\]:/m;

/** Each render of a growing text asks about the same heads again. */
const cuts = new Map<string, number>();

/** Returns where the last block of some whole lines starts, since what follows may add to that one. */
function lastBlock(head: string) {
  let cut = cuts.get(head);
  if (cut === undefined) {
    const blocks = fromMarkdown(head).children.filter((_, i, all) => {
      const before = all[i - 1];
      // Indented code changes how a numbered line is read.
      const followsIndentedCode = before?.type === "code" && !before.lang;
      return before && !followsIndentedCode;
    });
    const starts = blocks.map((block) => head.lastIndexOf("\n", block.position?.start.offset) + 1);
    cut = starts.findLast((start) => head.endsWith("\n\n", start)) ?? 0;
    if (cuts.size > 2000) cuts.clear();
    cuts.set(head, cut);
  }
  return cut;
}

/** Only fenced code and some HTML go on past a blank line and an unindented word. */
const openEnded = /```|~~~|<(?:[!?]|pre|script|style|textarea)/i;

/** Returns where the last paragraph or heading starts, as far as that is plain without parsing, or 0. */
function lastPlainBlock(head: string) {
  const doubt = head.search(openEnded);
  const plain = doubt < 0 ? head : head.slice(0, doubt);
  const last = [...plain.matchAll(/\n\n(?=[\p{L}#])/gu)].at(-1);
  return last ? last.index + last[0].length : 0;
}

/** The last text that was cut in several pieces. One that grows from it has the same cuts. */
let latest = { text: "", size: 0, pieces: [""] };

/**
 * Cuts Markdown into pieces that render as the whole does. As the text grows only
 * its last piece changes, so a long answer is not parsed again at every token.
 */
export function piecesOf(text: string, size = 1000): string[] {
  if (text.length <= size || definition.test(text)) return [text];
  const known = size === latest.size && text.startsWith(latest.text) ? latest.pieces.slice(0, -1) : [];
  const knownLength = known.reduce((sum, piece) => sum + piece.length, 0);
  latest = { text, size, pieces: [...known, ...cutUp(text.slice(knownLength), size)] };
  return latest.pieces;
}

function cutUp(text: string, size: number) {
  const pieces = [];
  for (let reach = size; text.length > reach;) {
    const wholeLines = text.slice(0, text.lastIndexOf("\n", reach) + 1);
    const cut = lastPlainBlock(text.slice(0, reach)) || lastBlock(wholeLines);
    if (cut > 0) pieces.push(text.slice(0, cut));
    text = text.slice(cut);
    reach = cut > 0 ? size : reach * 2;
  }
  return [...pieces, text];
}
