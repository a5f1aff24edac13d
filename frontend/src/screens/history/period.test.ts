import { expect, test } from "vitest";
import { periodName } from "./period";

test.each([
  ["", "", "Any time"],
  ["last 7 days", "last 7 days", "Last 7 days"],
  ["12/25/2026", "12/25/2026", "12/25/2026"],
  ["", "2026-03-09", "..2026-03-09"],
  ["12h", "", "12h.."],
])("the period from %j to %j", (since, until, name) => expect(periodName({ since, until })).toBe(name));
