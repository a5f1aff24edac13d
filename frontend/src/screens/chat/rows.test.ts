import { expect, it } from "vitest";
import { fold } from "../../thread/fold";
import { turnUpTo } from "./branch";
import { formatReset } from "./resetTime";
import { lastPage, pageBefore, pageWeight, rowsFrom, weightOf } from "./rows";
import { promptsOf } from "./useRecall";

const paragraphs = (count) => "A paragraph of some length.\n\n".repeat(count);

function turn(runId, tools, text) {
  const calls = Array.from({ length: tools }, (_, id) => ({ type: "tool_started", id: `${id}`, name: "Read" }));
  const events = [{ type: "user_input", text: runId }, ...calls, { type: "text_delta", partId: "p", text }];
  return events.map((event) => ({ runId, ...event }));
}

const done = (runId) => ({ runId, type: "done", status: "completed" });

it("reaches every row once, a page at a time, however long a message is", () => {
  const events = [0, 200, 3, 40].flatMap((tools, n) => [...turn(`r${n}`, tools, paragraphs(300 * n)), done(`r${n}`)]);
  const source = { messages: fold([], events), plain: false };
  let shown = [];
  for (let first = lastPage(source); ; first = pageBefore(source, first)) {
    const rows = rowsFrom(source, first);
    const added = rows.slice(0, rows.length - shown.length);
    expect(rows.slice(added.length)).toEqual(shown);
    expect(added.reduce((sum, row) => sum + weightOf(row), 0)).toBeLessThan(1.2 * pageWeight);
    shown = rows;
    if (first.message === 0 && first.row === 0) break;
  }
  expect(new Set(shown.map(({ id }) => id)).size).toBe(shown.length);
  expect(shown.filter(({ kind }) => kind === "part")).toHaveLength(243);
  expect(shown.map(({ text = "" }) => text).join("")).toBe(paragraphs(1800));
});

it("keeps the rows that a token does not touch", () => {
  const rowsOf = (messages) => rowsFrom({ messages, plain: false }, { message: 0, row: 0 });
  const messages = fold([], turn("r", 3, "So"));
  const before = rowsOf(messages);
  const after = rowsOf(fold(messages, [{ runId: "r", type: "text_delta", partId: "p", text: " far" }]));
  expect(after.map((row, at) => row === before[at])).toEqual([true, true, true, true, false]);
});

it("shows a plan once, though the agent has said it and written it first", () => {
  const plan = "# Steps\n\n1. Test";
  const events = [
    { type: "tool_started", id: "w", diff: "--- p\n+++ p\n@@ -0,0 +1,3 @@\n+# Steps\n+\n+1. Test\n" },
    { type: "text_delta", partId: "p", text: `Here it is.\n\n${plan}` },
    { type: "permission_request", id: "q", plan },
  ];
  const messages = fold([], events);
  expect(rowsFrom({ messages, plain: false }, { message: 0, row: 0 })).toMatchObject([
    { closed: true },
    { text: "Here it is.\n\n" },
    { part: { request: { plan } } },
  ]);
});

it("resends all that the user had said in a turn, and recalls each prompt once", () => {
  const again = { runId: "b", type: "user_input", text: "a" };
  const messages = fold([], [...turn("a", 0, "x"), done("a"), ...turn("b", 0, "y"), again, done("b")]);
  expect(turnUpTo(messages, 2)).toMatchObject({ runId: "b", input: { text: "b" } });
  expect(turnUpTo(messages, messages.length - 1).input.text).toBe("b\n\na");
  expect(promptsOf(messages)).toEqual(["a", "b"]);
});

it("says when a limit resets", () => {
  const now = new Date(2030, 0, 1, 15, 0).getTime();
  const after = (minutes) => formatReset(new Date(now + minutes * 60_000).toISOString(), now).replace(/\s/g, " ");
  expect(after(0.5)).toBe("at 3:00 PM, in 1 min");
  expect(after(130)).toBe("at 5:10 PM, in 2 h 10 min");
  expect(after(3 * 24 * 60)).toBe("on Friday at 3:00 PM, in 3 d");
});
