import { expect, test } from "vitest";
import type { ComparisonEntry } from "../../api/types";
import { costOf, formatDuration, outcomeOf } from "./words";

const entry = (fields: Partial<ComparisonEntry>) =>
  ({ status: "completed", check: null, costUsd: null, runs: 1, ...fields }) as ComparisonEntry;

const passed = { passed: true, exitCode: 0, attempts: 2, output: "", durationMs: 5 };

test("only a completed entry that a check accepted is called passed", () => {
  expect(outcomeOf(entry({})).text).toBe("Not checked");
  expect(outcomeOf(entry({ check: passed })).text).toBe("Passed on try 2");
  expect(outcomeOf(entry({ check: passed, status: "failed" })).text).toBe("Failed");
  expect(outcomeOf(entry({ check: { ...passed, passed: false } })).text).toBe("Check failed");
});

test("an unknown cost is not zero", () => {
  expect(costOf(entry({}))).toBe("Unknown");
  expect(costOf(entry({ costUsd: 0 }))).toBe("$0.0000");
  expect(costOf(entry({ costUsd: 1.5, costSource: "estimated", costPartial: true }))).toBe("≈$1.50+");
});

test("a duration never has sixty seconds", () => {
  expect([1240, 59_990, 119_800].map(formatDuration)).toEqual(["1.2s", "1m 0s", "2m 0s"]);
});
