import { describe, expect, it } from "vitest";
import { convertMessage } from "./convert";
import { fold } from "./fold";
import { foldProgress, noProgress } from "./progress";

const run = (runId, ...events) => events.map((event) => ({ runId, ...event }));
const say = (text) => ({ type: "user_input", text });
const text = (partId, text, replace = false) => ({ type: "text_delta", partId, text, replace });
const tool = (id) => ({ type: "tool_started", id, name: "Bash", input: {} });
const finished = (id, output, error = false) => ({ type: "tool_finished", id, output, error });
const usage = (costUsd) => ({ type: "usage", inputTokens: 1, cacheTokens: 2, outputTokens: 4, costUsd, model: "m" });
const request = (id, toolId, more) => ({ type: "permission_request", id, toolId, toolName: "Ask", ...more });
const resolved = (id, optionId, more) => ({ type: "permission_resolved", id, optionId, ...more });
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

  it("nests a subagent's steps, also those that come in a later run", () => {
    const under = (parentId, event) => ({ ...event, parentId });
    const first = run("r1", tool("a"), under("a", tool("b")), under("b", text("1", "de")), text("1", "main"), done());
    const second = run("r2", say("next"), under("b", text("1", "ep")), under("a", finished("b", "report")));
    const [answer, , later] = fold([], [...first, ...second]);
    expect(answer.parts).toMatchObject([{ steps: [{ state: "done", steps: [{ text: "deep" }] }] }, { text: "main" }]);
    expect(later.parts).toEqual([]);
  });

  it("takes a subagent whose call has returned to be in the background, until the run ends", () => {
    const working = fold([], run("r", tool("a"), finished("a", "Started."), { ...tool("b"), parentId: "a" }));
    expect(working[0].parts[0].inBackground).toBe(true);
    const [{ parts }] = fold(working, run("r", done("cancelled")));
    expect(parts).toMatchObject([{ inBackground: false, steps: [{ state: "stopped" }] }]);
  });

  it("keeps a question with its answer, whether or not it has a call", () => {
    const answers = { 1: ["Postgres"] };
    const asked = [request("q", "t", { questions: [{ id: "1" }] }), resolved("q", "allow", { answers })];
    for (const events of [[tool("t"), ...asked], asked, [...asked, tool("t")]]) {
      const [{ parts }] = fold([], run("r", ...events, done()));
      expect(parts).toMatchObject([{ state: "done", request: { questions: [{ id: "1" }] }, resolved: { answers } }]);
    }
  });

  it("does not call a request that was stopped denied, or failed", () => {
    const events = [tool("t"), request("q", "t"), resolved("q", ""), finished("t", "refused", true), tool("open")];
    const [{ parts }] = fold([], run("r", ...events, done("cancelled")));
    expect(parts).toMatchObject([{ state: "stopped", output: "" }, { state: "stopped" }]);
  });

  it("holds only the latest retry, and only until the agent gets through", () => {
    const retry = (message) => ({ type: "notice", code: "retrying", message });
    const retrying = fold([], run("r", retry("Attempt 1."), retry("Attempt 2.")));
    expect(retrying).toMatchObject([{ parts: [], retrying: "Attempt 2." }]);
    for (const event of [text("1", "Hi"), tool("t"), done("failed")]) {
      expect(fold(retrying, run("r", event))[0].retrying).toBeUndefined();
    }
  });

  it("ignores events that it doesn't know", () => {
    expect(fold([], run("r", { type: "from_the_future" }))).toEqual([]);
  });

  it("gives the same messages however events are batched, and changes nothing that it was given", () => {
    const whole = fold([], steered);
    for (let cuts = 0; cuts < 2 ** (steered.length - 1); cuts++) {
      let messages = [];
      let batch = [];
      steered.forEach((event, i) => {
        batch.push(event);
        if (cuts & (1 << i)) return;
        const given = messages;
        const before = JSON.stringify(given);
        messages = fold(given, batch);
        batch = [];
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

describe("foldProgress", () => {
  const plan = (status) => ({ type: "plan", items: [{ text: "Test", status }] });
  const todosAfter = (...events) => foldProgress(noProgress, events).todos.map(({ status }) => status);

  it("keeps the agent's latest to-dos until they are done and the user goes on", () => {
    expect(todosAfter(plan("pending"), plan("in_progress"), say("more"))).toEqual(["in_progress"]);
    expect(todosAfter(plan("completed"), { ...plan("pending"), parentId: "t" })).toEqual(["completed"]);
    expect(todosAfter(plan("completed"), say("more"))).toEqual([]);
  });
});

describe("convertMessage", () => {
  it("ends only a run's last message with its status and spend", () => {
    const types = fold([], steered).map((message, i) => convertMessage(message, i).content.map((part) => part.type));
    expect(types).toEqual([["text"], ["text", "data-tool"], ["text"], ["text", "data-ending"]]);
  });
});
