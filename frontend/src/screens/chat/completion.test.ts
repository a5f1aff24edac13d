import { expect, test } from "vitest";
import { complete, matchCommands, triggerAt } from "./completion";

/** "|" marks the caret. */
const triggerIn = (marked) => triggerAt(marked.replace("|", ""), marked.indexOf("|"));

test.each([
  ["/rev|", "review", "/review |"],
  ["/re|v the diff", "review", "/review |the diff"],
  ["see @to|", "src/total.sh", "see @src/total.sh |"],
  ["one\n@| two", "src/", "one\n@src/| two"],
  ["@my|", "my notes/", '@"my notes/|'],
  ['@"my notes/a|', "my notes/a b.md", '@"my notes/a b.md" |'],
])("%j with %j", (marked, chosen, want) => {
  const { text, caret } = complete(marked.replace("|", ""), triggerIn(marked), chosen);
  expect(`${text.slice(0, caret)}|${text.slice(caret)}`).toBe(want);
});

test.each(["me@example.com|", " /review|", "/etc/hosts|", "/review |", "a /b|", '@"a b" |', "@a |"])(
  "%j is plain text",
  (marked) => expect(triggerIn(marked)).toBeUndefined(),
);

test("a command's own name comes first, then names that start so", () => {
  const commands = [
    { name: "security-review" },
    { name: "reviewer" },
    { name: "pr", aliases: ["review"] },
    { name: "x" },
  ];
  expect(matchCommands(commands, "Review").map(({ name }) => name)).toEqual(["pr", "reviewer", "security-review"]);
});
