import { expect, test } from "vitest";
import { useChats } from "../../screens/chat/chats";
import { routeOf } from "./useWork";

test("a session opens as a chat while its first run has not been synced", () => {
  useChats.setState({ states: { far: { seq: 1, state: { running: true } } } });
  expect(routeOf({ id: "far" }).screen).toBe("chat");
  expect(routeOf({ id: "ended", status: "completed" }).screen).toBe("chat");
  expect(routeOf({ id: "claude:imported" }).screen).toBe("history");
});
