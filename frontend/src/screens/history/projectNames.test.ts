import { expect, test } from "vitest";
import { projectNames } from "./projectNames";

test("folders with one name are told apart by their parents", () => {
  const folders = ["/a/src/api", "/b/src/api", "/oss/api", "/api", "/a/blog", "C:\\Work\\shop"];
  const nameOf = projectNames(folders);
  expect(folders.map(nameOf)).toEqual(["a/src/api", "b/src/api", "oss/api", "/api", "blog", "shop"]);
  expect(["c:\\work\\shop", "api", ""].map(nameOf)).toEqual(["shop", "api", ""]);
});
