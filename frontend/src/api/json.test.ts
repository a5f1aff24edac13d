import { expect, test } from "vitest";
import { isObject, parseExact, parseNumber, stringifyExact } from "./json";

test("numbers and strings come back as they were written", () => {
  let seed = 15;
  const random = (below: number) => (seed = (seed * 48271) % 2147483647) % below;
  const digits = () => String(1 + random(9)) + Array.from({ length: random(25) }, () => random(10)).join("");
  const strings = ['"12345678901234567890"', '"a\\\\"', JSON.stringify('{"\u0000number":"1"}'), '"\\" 1.0"'];
  for (let round = 0; round < 500; round++) {
    const number = ["", "-"][random(2)]?.concat(digits(), ["", ".0", `.${digits()}`, "e400"][random(4)] ?? "");
    const text = `{"a":[${String(number)},${String(strings[random(4)])},{"b":${digits()}}],"c":null}`;
    expect(stringifyExact(parseExact(text))).toBe(text);
    expect(stringifyExact(parseExact(stringifyExact(parseExact(text), 2)))).toBe(text);
  }
});

test("text that is not JSON is refused, and a long number is no object", () => {
  expect(() => parseExact('{"a": 012345678901234567890}')).toThrow();
  expect(isObject(parseExact("1234567890123456789"))).toBe(false);
});

test("a typed number keeps its value", () => {
  const read = (text: string) => stringifyExact(parseNumber(text) ?? text);
  expect(["0.2", " .5 ", "1e3", "1234567890123456789", "0x10", " ", "1,5"].map(read)).toEqual([
    "0.2",
    "0.5",
    "1000",
    "1234567890123456789",
    '"0x10"',
    '" "',
    '"1,5"',
  ]);
});
