import { expect, it } from "vitest";
import { parseDiff } from "./diff";

it("tells a file's header from changed lines that look like one", () => {
  const lines = parseDiff("--- a.sql\n+++ b.sql\n@@ -1,2 +1,2 @@\n--- old comment\n+++ counter\n same\n");
  expect(lines.map((line) => line.kind)).toEqual(["file", "hunk", "removed", "added", "same"]);
  expect(lines[0].text).toBe("a.sql → b.sql");
});
