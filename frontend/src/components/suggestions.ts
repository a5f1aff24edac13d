import type { Choice } from "./Picker";

/** A path that is typed in full names its own folder, even if it is the start of another's. */
const isPath = (text: string) => /^([~/\\]|[\w.-]+:[~/\\])/i.test(text);

/** Returns what a picker offers for a typed text. Enter takes the first. */
export function suggestions(choices: Choice[], typed: string): Choice[] {
  if (!typed) return choices;
  const wanted = typed.toLowerCase();
  const rank = ({ label, value, hint = "" }: Choice) => {
    const texts = [label.toLowerCase(), value.toLowerCase()];
    const tests = [
      value === typed,
      isPath(typed) ? hint === typed : texts.includes(wanted),
      texts.some((text) => text.startsWith(wanted)),
      texts.some((text) => text.includes(wanted)),
    ];
    return tests.indexOf(true);
  };
  const matching = choices.filter((choice) => rank(choice) >= 0).sort((a, b) => rank(a) - rank(b));
  const best = matching[0];
  if (best?.value === typed) return matching;
  const asTyped = { value: typed, label: `Use “${typed}”` };
  const isNewPath = isPath(typed) && best?.hint !== typed;
  return isNewPath ? [asTyped, ...matching] : [...matching, asTyped];
}
