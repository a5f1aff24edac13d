import { expect, test, vi } from "vitest";
import type { Quota, QuotaUse } from "../../api/types";
import { ageOf, limitName, quotaWarning, windowsOf } from "./quota";

vi.mock("../../api/bridge", () => ({}));

const seenAt = "2026-03-01T12:00:00Z";
const now = Date.parse(seenAt);

const use = (minutes: number, usedPercent: number, resetsAt: string | null = null): QuotaUse => ({
  minutes,
  usedPercent,
  resetsAt,
  seenAt,
  nearLimit: usedPercent >= 80,
});

const quotaOf = (...windows: QuotaUse[]): Quota => ({ runtime: "codex", account: "", seenAt, windows });

test("a window that was never reported is unknown", () => {
  const shown = windowsOf(quotaOf(use(10_079, 7))).map((use) => [limitName(use.minutes), use.usedPercent]);
  expect(shown).toEqual([
    ["5-hour", null],
    ["weekly", 7],
  ]);
});

test("the warning is about the window that holds work up longest", () => {
  expect(quotaWarning(quotaOf(use(300, 79)), now)).toBeUndefined();
  expect(quotaWarning(quotaOf(use(300, 99.6), use(10_080, 81)), now)).toBe("99% of the 5-hour limit is used.");
  expect(quotaWarning(quotaOf(use(300, 100), use(10_080, 100, "2026-03-03T15:30:00Z")), now)).toBe(
    "The weekly limit is reached. It resets in 2 d 3 h.",
  );
});

test("an age is rough", () => {
  expect([0, 61, 3600, 3720].map((seconds) => ageOf(seenAt, now + seconds * 1000))).toEqual([
    "just now",
    "1 min ago",
    "1 h ago",
    "1 h 2 min ago",
  ]);
});
