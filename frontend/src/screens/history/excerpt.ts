import { clip } from "../../format";

/** Matches any of the terms, in any letter case. */
export const patternOf = (terms: string[]) =>
  new RegExp(terms.map((term) => term.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|"), "giu");

/** What is kept of the two ends, and around the terms together. It stays below what clip would cut. */
const [atEnds, aroundTerms] = [20_000, 40_000];

/** Is clip, but also keeps the text around the first match of each term. */
export function excerpt(text: string, terms: string[]) {
  const clipped = clip(text);
  if (clipped === text) return text;
  const matches = terms.map((term) => text.search(patternOf([term]))).filter((at) => at >= 0);
  if (matches.length === 0) return clipped;
  const reach = Math.floor(aroundTerms / 2 / matches.length);
  const kept = [
    { from: 0, to: atEnds },
    ...matches.sort((a, b) => a - b).map((at) => ({ from: at - reach, to: at + reach })),
    { from: text.length - atEnds, to: text.length },
  ].sort((a, b) => a.from - b.from);
  let [shown, done] = ["", 0];
  for (const { from, to } of kept) {
    if (from > done) shown += `\n… ${(from - done).toLocaleString("en")} characters not shown …\n`;
    shown += text.slice(Math.max(from, done), to);
    done = Math.max(done, to);
  }
  return shown;
}
