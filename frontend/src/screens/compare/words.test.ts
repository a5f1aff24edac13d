import { expect, test } from "vitest";
import type { Comparison, ComparisonEntry } from "../../api/types";
import { costOf, formatDuration, outcomeOf, parseBudget, summaryOf } from "./words";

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
  expect(costOf(entry({ costUsd: 0.00002 }))).toBe("<$0.0001");
  expect(costOf(entry({ costUsd: 1.5, costSource: "estimated", costPartial: true }))).toBe("≈$1.50+");
});

test("a duration never has sixty seconds", () => {
  expect([1240, 59_990, 119_800].map(formatDuration)).toEqual(["1.2s", "1m 0s", "2m 0s"]);
});

test("a budget is read as people type it, and a typing error is no budget of 0", () => {
  expect(["", " 5 ", "$2.50", "2,5", ".5"].map(parseBudget)).toEqual([0, 5, 2.5, 2.5, 0.5]);
  for (const typed of ["0", "-1", "five", "1,000", "1e3"]) expect(() => parseBudget(typed)).toThrow("2.50");
});

test("a comparison in which no entry finished says why", () => {
  const summary = (...entries: ComparisonEntry[]) => summaryOf({ status: "completed", entries } as Comparison);
  const limited = entry({ status: "failed", errorCode: "RATE_LIMIT" });
  const unpriced = entry({ status: "failed", errorCode: "BUDGET" });
  expect(summary(limited, limited)).toBe("Usage limit");
  expect(summary(unpriced)).toBe("No price");
  expect(summary(limited, unpriced)).toBe("Failed");
  expect(summary(limited, entry({}))).toBe("Not checked");
});
