import { expect, test } from "vitest";
import { rowsOf } from "./rows";
import { spansOf } from "./spans";
import { treeOf } from "./tree";

const lines = (count) => Array.from({ length: count }, (_, at) => `line ${at}`);

// Line 10 of 30 becomes two lines.
const edit = { oldStart: 10, oldEnd: 11, newStart: 10, newEnd: 12 };
const hunk = { oldStart: 7, oldEnd: 14, newStart: 7, newEnd: 15, edits: [edit], state: "present" };
const diff = { old: { lines: lines(30) }, new: { lines: lines(31) }, hunks: [hunk] };

const describe = (row) => (row.kind === "fold" ? `(${row.hidden})` : `${row.line.old ?? ""}:${row.line.new ?? ""}`);

test("a hunk has its context, and the rest is folded", () => {
  expect(rowsOf(diff, false, {}).map(describe).join(" ")).toBe("(7) 7:7 8:8 9:9 10: :10 :11 11:12 12:13 13:14 (16)");
});

test("unfolding shows each line of both sides once, in order", () => {
  const rows = rowsOf(diff, true, { 0: { top: 5, bottom: 20 }, 1: { top: 20, bottom: 0 } });
  expect(rows.flatMap((row) => row.left?.old ?? [])).toEqual([...lines(30).keys()]);
  expect(rows.flatMap((row) => row.right?.new ?? [])).toEqual([...lines(31).keys()]);
});

test("changed words are marked across colours, unless the whole line is another", () => {
  const tokens = [
    ["hljs-keyword", 3],
    ["", 8],
  ];
  expect(spansOf("let sum = 0", tokens, "let sum = 1", "added")).toEqual([
    { text: "let", look: "hljs-keyword", changed: false },
    { text: " sum = ", look: "", changed: false },
    { text: "0", look: "", changed: true },
  ]);
  expect(spansOf("alpha beta", undefined, "gamma delta", "added").some(({ changed }) => changed)).toBe(false);
});

test("the tree joins folders that hold only a folder, and lists folders first", () => {
  const files = ["z.txt", "a/b/two.go", "a/b/c/one.go"].map((path) => ({ path }));
  const names = treeOf(files).map(({ name, depth }) => `${depth} ${name}`);
  expect(names).toEqual(["0 a/b", "1 c", "2 one.go", "1 two.go", "0 z.txt"]);
});
