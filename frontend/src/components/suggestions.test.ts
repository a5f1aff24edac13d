import { expect, test } from "vitest";
import { suggestions } from "./suggestions";

const choices = [
  { value: "/home/me/workshop", label: "workshop", hint: "~/workshop" },
  { value: "/home/me/shopping", label: "shopping", hint: "~/shopping" },
  { value: "/home/me/shop", label: "shop", hint: "~/shop" },
];

test.each([
  ["SHOP", "/home/me/shop"],
  ["sho", "/home/me/shopping"],
  ["rks", "/home/me/workshop"],
  ["~/shop", "/home/me/shop"],
  ["/home/me/shop", "/home/me/shop"],
  ["/home/me/work", "/home/me/work"],
  ["blog", "blog"],
])("Enter after %j", (typed, value) => expect(suggestions(choices, typed)[0]?.value).toBe(value));

test("what was typed can still be chosen", () => expect(suggestions(choices, "sho").at(-1)?.value).toBe("sho"));
