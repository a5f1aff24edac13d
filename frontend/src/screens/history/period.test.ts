import { expect, test } from "vitest";
import { daysAgo, parsePeriod, periodName } from "./period";

test.each([
  ["", "", ""],
  ["2026-03-01", "2026-03-01", "2026-03-01"],
  ["2026-03-01 .. 2026-03-09", "2026-03-01", "2026-03-09"],
  ["..2026-03-09", "", "2026-03-09"],
  ["12h", "12h", ""],
])("the period %j", (text, since, until) => expect(parsePeriod(text)).toEqual({ since, until }));

test("the last 7 days end with today", () => expect(periodName({ since: daysAgo(6) })).toBe("Last 7 days"));
