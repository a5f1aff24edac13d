import { expect, test } from "vitest";
import { clip } from "../../format";
import { excerpt } from "./excerpt";

test.each([0, 19_998, 30_000, 250_000, 479_998, 500_000])("a match at %i is kept", (at) => {
  const text = `start ${"x".repeat(at)}Needle(1)${"y".repeat(500_000 - at)} middle ${"z".repeat(90_000)} end`;
  const shown = excerpt(text, ["MIDDLE", "needle(1)", "absent"]);
  expect(shown).toMatch(/^start .*Needle\(1\).* middle .* end$/s);
  expect(clip(shown)).toBe(shown);
});

test("a short text is whole", () => expect(excerpt("a needle", ["needle"])).toBe("a needle"));
