import { expect, test } from "vitest";
import type { UsageRow } from "../../api/types";
import { daysOf } from "./days";

const rows = (...keys: string[]) => keys.map((key) => ({ key }) as UsageRow);

test("idle days leave gaps", () => {
  const days = daysOf(rows("2028-02-28", "2028-03-01")).map(({ key, row }) => `${key} ${!!row}`);
  expect(days).toEqual(["2028-02-28 true", "2028-02-29 false", "2028-03-01 true"]);
});

test("a chart has a year at most", () => expect(daysOf(rows("1970-01-01", "2026-01-01"))).toHaveLength(366));
