import { expect, test } from "vitest";
import type { Message } from "../../thread/fold";
import { spendFacts, totalOf } from "./Spent";

function answer(tokens: number, costUsd: number | null): Message {
  return { role: "assistant", runId: "r", parts: [], status: "completed", spend: { tokens, costUsd, model: "" } };
}

test("a chat's cost that leaves a turn out is marked", () => {
  expect(spendFacts(totalOf([answer(10, 1), answer(10, 1)]))).toEqual(["20 tokens", "$2.00"]);
  expect(spendFacts(totalOf([answer(10, 1), answer(10, null)]))).toEqual(["20 tokens", "$1.00+"]);
  expect(spendFacts(totalOf([answer(0, null), answer(10, 1)]))).toEqual(["10 tokens", "$1.00+"]);
});
