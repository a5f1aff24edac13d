import { diffWordsWithSpace } from "diff";
import type { Token } from "./highlight";
import type { Line } from "./rows";

/** A piece of a line that has one colour, and that has changed or not. */
export interface Span {
  text: string;
  look: string;
  changed: boolean;
}

const longestCompared = 1000;
const mostWordEdits = 60;

/** Returns the lengths of the parts of a line that are kept and changed. It marks none in a line that is mostly new. */
function partsOf(text: string, partner: string | undefined, kind: Line["kind"]): [boolean, number][] {
  const whole: [boolean, number][] = [[false, text.length]];
  if (partner === undefined || text.length + partner.length > longestCompared) return whole;
  const [before, after] = kind === "removed" ? [text, partner] : [partner, text];
  const words = diffWordsWithSpace(before, after, { maxEditLength: mostWordEdits });
  if (!words) return whole;
  const kept = words.reduce((sum, word) => sum + (word.added || word.removed ? 0 : word.value.trim().length), 0);
  if (kept < 0.35 * Math.max(before.trim().length, after.trim().length)) return whole;
  const own = words.filter((word) => (kind === "removed" ? !word.added : !word.removed));
  return own.map((word, at) => {
    const joinsChanges =
      at > 0 && at < own.length - 1 && word.value === " " && own[at - 1]?.[kind === "removed" ? "removed" : "added"];
    return [word.added || word.removed || !!joinsChanges, word.value.length];
  });
}

/** Cuts a line wherever its colour changes, and around the words in which it differs from its partner. */
export function spansOf(text: string, tokens: Token[] | undefined, partner: string | undefined, kind: Line["kind"]) {
  const colours = [...(tokens ?? [])];
  const spans: Span[] = [];
  let [look, lookLeft] = ["", 0];
  let at = 0;
  for (const [changed, length] of partsOf(text, partner, kind)) {
    for (const end = at + length; at < end;) {
      if (lookLeft === 0) [look, lookLeft] = colours.shift() ?? ["", Infinity];
      const taken = Math.min(lookLeft, end - at);
      const last = spans.at(-1);
      if (last?.look === look && last.changed === changed) last.text += text.slice(at, at + taken);
      else spans.push({ text: text.slice(at, at + taken), look, changed });
      at += taken;
      lookLeft -= taken;
    }
  }
  return spans;
}
