import { expect, test } from "vitest";
import type { Hit } from "../../api/types";
import { countHits, hitRows } from "./hitRows";

const hits = [{ sessionId: "a" }, { sessionId: "b", inTitle: true }, { sessionId: "a", moreInSession: true }] as Hit[];

test("a session's hits come together, where its first one was", () => {
  const rows = hitRows(hits).map(({ kind, hit }) => `${kind} ${hit.sessionId}`);
  expect(rows).toEqual(["session a", "hit a", "hit a", "more a", "session b", "hit b"]);
  expect(countHits(hits)).toBe("2 messages and 1 title in 2 sessions");
});
