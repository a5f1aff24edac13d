import { expect, test } from "vitest";
import type { UsageRow } from "../../api/types";
import { noonOf, stretchesOf, unitFor, type Stretch } from "./stretches";

const rows = (...keys: string[]) => keys.map((key) => ({ key }) as UsageRow);
const words = (stretches: Stretch[]) => stretches.map(({ key, row }) => (row ? `${key}!` : key)).join(" ");

test("idle days, weeks and months leave gaps", () => {
  expect(words(stretchesOf(rows("2028-02-28", "2028-03-01"), "day"))).toBe("2028-02-28! 2028-02-29 2028-03-01!");
  expect(words(stretchesOf(rows("2026-11", "2027-01"), "month"))).toBe("2026-11! 2026-12 2027-01!");
  const weeks = stretchesOf(rows("2026-12-28"), "week", noonOf("2026-12-27"), noonOf("2027-01-04"));
  expect(words(weeks)).toBe("2026-12-21 2026-12-28! 2027-01-04");
});

test("a wrong clock makes no endless chart", () => {
  const days = rows("1970-01-01", "2026-01-01");
  expect(stretchesOf(days, "day")).toHaveLength(371);
  expect(unitFor(days)).toBe("month");
});
