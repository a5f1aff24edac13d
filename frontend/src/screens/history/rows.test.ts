import { expect, test } from "vitest";
import type { Entry } from "../../api/types";
import { promptsOf, rowsOf } from "./rows";

const entries: Entry[] = [
  { id: "1", role: "user", label: "first", size: 5 },
  { id: "2", role: "user", label: "look around", subagent: "a", size: 11 },
  { id: "3", role: "assistant", subagent: "a", size: 1 },
  { id: "4", role: "assistant", subagent: "b", size: 1 },
  { id: "5", role: "user", label: "second", size: 6 },
];

test("a subagent is one row until it is opened, and its task is no prompt", () => {
  expect(rowsOf(entries, new Set())[1]).toMatchObject({ subagent: "a", task: "look around", steps: 2 });
  const rows = rowsOf(entries, new Set(["a"]));
  expect(rows.map(({ key }) => key)).toEqual(["1", "subagent 2", "2", "3", "subagent 4", "5"]);
  expect(promptsOf(rows).map(({ index }) => index)).toEqual([0, 5]);
});
