import { expect, test, vi } from "vitest";
import { restore, useMemory } from "../../shell/memory";
import { setText, textOf } from "./draft";
import { continueIn } from "./settings";

vi.mock("../../api/bridge", () => ({ call: vi.fn() }));

const sentTo = { screen: "chat", sessionId: "new" };

test.each([
  ["", { screen: "chat" }, true],
  ["", { screen: "doctor" }, false],
  ["", { screen: "chat", sessionId: "other" }, false],
  ["old", { screen: "chat", sessionId: "old" }, true],
  ["old", { screen: "history", sessionId: "old" }, true],
  ["old", { screen: "chat" }, false],
])("a message from '%s' leads on from %o: %s", (from, route, leadsOn) => {
  restore({ route });
  continueIn("new", from);
  expect(useMemory.getState().route).toEqual(leadsOn ? sentTo : route);
});

test("what is typed while a first message is sent follows it to its session", () => {
  restore({ route: { screen: "chat" } });
  setText("new", "and then");
  continueIn("first", "");
  expect([textOf("new"), textOf("first")]).toEqual(["", "and then"]);
});
