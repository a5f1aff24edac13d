import { expect, test } from "vitest";
import { argumentsOf } from "./arguments";
import { matching, selecting } from "./selection";

const all = [
  { method: "GET", path: "/horses", name: "list", summary: "List Horses", tags: ["horses"] },
  { method: "POST", path: "/feed", name: "order", summary: "", tags: [] },
];

test("an empty selection is not taken for the whole document", () => {
  expect(selecting(new Set(), all)).toEqual({ allow: [], deny: ["*"] });
  expect(selecting(new Set(["POST /feed"]), all)).toEqual({ allow: ["POST /feed"] });
  expect(selecting(new Set(["GET /horses", "POST /feed"]), all)).toEqual({});
});

test("a search needs the tag and every word", () => {
  expect(matching(all, "", " horses  GET")).toEqual([all[0]]);
  expect(matching(all, "horses", "post")).toEqual([]);
});

test("arguments keep their digits, and text stays text", () => {
  const properties = { id: { type: "integer" }, zip: { type: ["string", "null"] }, count: { type: "integer" } };
  expect(argumentsOf({ id: "9007199254740993", zip: "123", count: '1,"x":2', unset: "" }, { properties })).toBe(
    '{"id":9007199254740993,"zip":"123","count":"1,\\"x\\":2"}',
  );
});
