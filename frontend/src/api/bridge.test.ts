import { expect, test } from "vitest";
import { messageOf } from "./bridge";

test("a message becomes a sentence, and no name in it changes", () => {
  expect(messageOf(new Error("can't open it"))).toBe("Can't open it");
  for (const text of ["absent.yaml: no such file", "notes: no such file", "base_url is missing"]) {
    expect(messageOf(text)).toBe(text);
  }
});
