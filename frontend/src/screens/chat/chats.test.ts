import { expect, it, vi } from "vitest";
import { call } from "../../api/bridge";
import { openChat, receive, useChats } from "./chats";

vi.mock("../../api/bridge");

const delta = (text) => ({ type: "text_delta", runId: "r", partId: "p", text });
const update = (sessionId, seq, text) => ({ sessionId, seq, event: delta(text) });
const state = (running) => ({ running, pending: [], queue: [] });

function opening(id) {
  let arrive;
  call.mockReturnValueOnce(new Promise((resolve) => (arrive = resolve)));
  const opened = openChat(id);
  return (seq, text) => {
    arrive({ session: { id }, events: [delta(text)], state: state(true), seq });
    return opened;
  };
}

it("neither loses nor doubles updates that race with the snapshot", async () => {
  const arrive = opening("a");
  receive([update("a", 2, "b"), update("other", 9, "x"), update("a", 3, "c")]);
  receive([{ sessionId: "a", seq: 4, state: state(false) }]);
  await arrive(2, "ab");
  receive([update("a", 3, "c"), update("a", 5, "d")]);

  expect(useChats.getState().open.messages[0].parts[0].text).toBe("abcd");
  expect(useChats.getState().states.a.state.running).toBe(false);
});

it("shows the chat that was asked for last", async () => {
  const [first, second] = [opening("first"), opening("second")];
  await second(0, "2");
  await first(0, "1");
  expect(useChats.getState().open.session.id).toBe("second");
});
