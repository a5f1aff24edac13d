import { beforeEach, expect, it, vi } from "vitest";
import { call } from "../../api/bridge";
import { closeChat, drawKeyFirst, mostOpen, openChat, receive, useChats } from "./chats";

vi.mock("../../api/bridge");

let frames = [];
vi.stubGlobal("requestAnimationFrame", (callback) => frames.push(callback));
vi.useFakeTimers();

function nextFrame() {
  frames.splice(0).forEach((callback) => callback());
  vi.advanceTimersByTime(50);
}

const delta = (text) => ({ type: "text_delta", runId: "r", partId: "p", text });
const update = (sessionId, seq, text) => ({ sessionId, seq, event: delta(text) });
const state = (running) => ({ running, pending: [], queue: [] });
const textOf = (id) => useChats.getState().open[id]?.messages[0].parts[0].text;
const callsOf = (name) => call.mock.calls.filter(([called]) => called === name).map(([, id]) => id);

/** The snapshots that have been asked for. Each is answered by calling it. */
let snapshots = [];

beforeEach(() => {
  Object.keys(useChats.getState().open).forEach(closeChat);
  useChats.setState({ states: {} });
  frames = [];
  snapshots = [];
  call.mockReset().mockImplementation(async (name, id) => {
    if (name !== "openChat") return null;
    const { seq, text } = await new Promise((resolve) => snapshots.push((seq, text) => resolve({ seq, text })));
    return { session: { id }, settings: {}, events: [delta(text)], state: state(true), seq };
  });
});

async function open(id, seq, text) {
  const opened = openChat(id);
  snapshots.pop()?.(seq, text);
  await opened;
}

it("neither loses nor doubles updates that race with the snapshot", async () => {
  const opened = openChat("a");
  receive([update("a", 2, "b"), update("other", 9, "x"), update("a", 3, "c")]);
  receive([{ sessionId: "a", seq: 4, state: state(false) }]);
  snapshots.pop()(2, "ab");
  await opened;
  receive([update("a", 3, "c"), update("a", 5, "d")]);
  nextFrame();

  expect(textOf("a")).toBe("abcd");
  expect(useChats.getState().states.a.state.running).toBe(false);
});

it("draws once for all the text of a frame", async () => {
  await open("a", 0, "");
  const draw = vi.fn();
  const stop = useChats.subscribe(draw);
  for (const seq of [1, 2, 3]) receive([update("a", seq, `${seq}`)]);
  nextFrame();
  stop();
  expect(draw).toHaveBeenCalledOnce();
  expect(textOf("a")).toBe("123");
});

it("draws a keystroke before the text that waits", async () => {
  await open("a", 0, "a");
  receive([update("a", 1, "b")]);
  vi.advanceTimersToNextFrame();
  vi.advanceTimersByTime(29); // The text is due in 1 ms, and the next frame in 3.
  drawKeyFirst();
  await vi.advanceTimersByTimeAsync(2);
  expect(textOf("a")).toBe("a");

  await vi.advanceTimersByTimeAsync(5);
  expect(textOf("a")).toBe("ab");
});

it("keeps recent chats up to date, and forgets the one that was shown longest ago", async () => {
  for (let n = 0; n < mostOpen; n++) await open(`chat${n}`, 0, "old");
  receive([update("chat0", 1, " and new")]);
  nextFrame();
  await open("chat0");
  expect(textOf("chat0")).toBe("old and new");
  expect(callsOf("openChat")).toHaveLength(mostOpen);

  await open("one more", 0, "");
  expect(callsOf("forgetChat")).toEqual(["chat1"]);
  expect(textOf("chat1")).toBeUndefined();
});

it("takes a new snapshot after a reset", async () => {
  await open("a", 0, "stale");
  receive([{ sessionId: "a", seq: 1, reset: true }]);
  receive([update("a", 3, "!"), { sessionId: "a", seq: 4, state: state(false), settings: { model: "m" } }]);
  snapshots.pop()(2, "fresh");
  await vi.waitFor(() => expect(textOf("a")).toBe("fresh!"));
  expect(useChats.getState().states.a.state.running).toBe(false);
  expect(useChats.getState().open.a.settings).toEqual({ model: "m" });
});
