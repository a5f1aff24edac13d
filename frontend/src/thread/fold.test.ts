import { describe, expect, it } from "vitest";
import { convertMessage } from "./convert";
import { fold } from "./fold";

const run = (runId, ...events) => events.map((event) => ({ runId, ...event }));
const say = (text) => ({ type: "user_input", text });
const text = (partId, text, replace = false) => ({ type: "text_delta", partId, text, replace });
const tool = (id) => ({ type: "tool_started", id, name: "Bash", input: {} });
const finished = (id, output, error = false) => ({ type: "tool_finished", id, output, error });
const usage = (costUsd) => ({ type: "usage", inputTokens: 1, cacheTokens: 2, outputTokens: 4, costUsd, model: "m" });
const done = (status = "completed") => ({ type: "done", status });

const steered = run(
  "s:run1",
  say("go"),
  text("1", "Loo"),
  text("1", "king"),
  tool("t"),
  usage(null),
  say("also"),
  finished("t", "out"),
  text("2", "Cut o"),
  text("2", "Done", true),
  usage(0.5),
  done(),
);

describe("fold", () => {
  it("splits an answer at input mid-run, and still finishes the earlier tool", () => {
    expect(fold([], steered)).toMatchObject([
      { role: "user", text: "go" },
      { status: "continued", parts: [{ text: "Looking" }, { state: "done", output: "out" }] },
      { role: "user", text: "also" },
      { status: "completed", parts: [{ text: "Done" }], spend: { tokens: 14, costUsd: 0.5, model: "m" } },
    ]);
  });

  it("keeps the parts of different runs apart, and an unknown cost unknown", () => {
    const messages = fold([], [...steered, ...run("s:run2", say("next"), text("1", "New"), usage(null))]);
    expect(messages[1].parts[0].text).toBe("Looking");
    expect(messages[5]).toMatchObject({ status: "running", parts: [{ text: "New" }], spend: { costUsd: null } });
  });

  it("shows a denial on its tool, or by itself", () => {
    const denied = (id) => ({ type: "permission_denied", id, toolName: "Bash", reason: "No." });
    const [answer] = fold([], run("r", tool("t"), denied("t"), finished("t", "noise", true), denied("other")));
    expect(answer.parts).toMatchObject([{ state: "denied", output: "No." }, { message: "Bash was denied. No." }]);
  });

  it("leaves no tool running in a run that was interrupted", () => {
    expect(fold([], run("r", tool("t"), say("more"), done("interrupted")))[0].parts[0].state).toBe("failed");
  });

  it("ignores events that it doesn't know", () => {
    expect(fold([], run("r", { type: "from_the_future" }))).toEqual([]);
  });

  it("gives the same messages however events are batched, and changes nothing that it was given", () => {
    const whole = fold([], steered);
    for (let cuts = 0; cuts < 2 ** (steered.length - 1); cuts++) {
      let [messages, batch] = [[], []];
      steered.forEach((event, i) => {
        batch.push(event);
        if (cuts & (1 << i)) return;
        const [given, before] = [messages, JSON.stringify(messages)];
        [messages, batch] = [fold(given, batch), []];
        expect(JSON.stringify(given)).toBe(before);
      });
      expect(messages).toEqual(whole);
    }
  });

  it("keeps the identity of messages that don't change", () => {
    const before = fold([], steered);
    const after = fold(before, run("s:run2", say("next")));
    expect(before.every((message, i) => message === after[i])).toBe(true);
  });
});

describe("convertMessage", () => {
  it("ends only a run's last message with its status and spend", () => {
    const types = fold([], steered).map((message, i) => convertMessage(message, i).content.map((part) => part.type));
    expect(types).toEqual([["text"], ["text", "data-tool"], ["text"], ["text", "data-ending"]]);
  });
});
