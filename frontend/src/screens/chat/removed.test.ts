import { expect, test } from "vitest";
import { withoutRemoved } from "./removed";

const settings = { runtime: "claude", dir: "/shop", account: "work", apis: ["Stable", "weather"] };

test("a removed account or API is no longer chosen", () => {
  const saved = { accounts: [{ name: "work", runtime: "codex" }], apis: [{ name: "stable" }] };
  expect(withoutRemoved(settings, saved)).toEqual({ runtime: "claude", dir: "/shop", apis: ["Stable"] });
  expect(withoutRemoved(settings, { accounts: [], apis: [] })).toEqual({ runtime: "claude", dir: "/shop" });
});

test("what exists, or has not been listed yet, stays chosen", () => {
  expect(withoutRemoved(settings, {})).toEqual(settings);
  expect(withoutRemoved(settings, { accounts: [{ name: "work", runtime: "claude" }] })).toEqual(settings);
  expect(withoutRemoved({ ...settings, account: "default" }, { accounts: [] }).account).toBe("default");
});
