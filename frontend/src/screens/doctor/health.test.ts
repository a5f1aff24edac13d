import { expect, it } from "vitest";
import { healthOf } from "./health";

it.each([
  ["ready", ["Version", "ok"], ["Skills", "unknown"]],
  ["unverified", ["Authentication", "unknown"]],
  ["warning", ["Authentication", "unknown"], ["Version", "warn"]],
  ["keyless", ["openai", "info", "auth-missing"], ["Capabilities", "ok"]],
  ["absent", ["Executable", "fail", "not-on-path"]],
  ["signedOut", ["Authentication", "fail", "auth-missing"]],
  ["rejected", ["Authentication", "fail", "auth-rejected"]],
  ["slow", ["Executable", "ok"], ["Version", "unknown", "probe-slow"]],
  ["broken", ["Version", "fail", "outdated"], ["Authentication", "fail", "auth-missing"]],
])("is %s", (want, ...checks) => {
  expect(healthOf({ checks: checks.map(([name, status, reason]) => ({ name, status, reason })) })).toBe(want);
});
