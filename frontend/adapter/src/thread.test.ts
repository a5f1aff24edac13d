import { expect, test } from "vitest";
import { createThread } from "./thread";
import { createTransport } from "./transport";

const runId = "s:run1";
const started = { type: "session_started", runId, sessionId: "s" };
const said = (text: string) => ({ type: "text_delta", runId, partId: "p", text });
const done = { type: "done", runId, status: "completed" };
const lines = (...events: object[]) => events.map((event) => `${JSON.stringify(event)}\n`).join("");

function threadOn(answer: typeof fetch) {
  return createThread(createTransport({ url: "http://127.0.0.1/api/", fetch: answer }), "groom");
}

function inChunks(text: string, size: number) {
  const bytes = new TextEncoder().encode(text);
  return new ReadableStream<Uint8Array>({
    start(stream) {
      for (let at = 0; at < bytes.length; at += size) stream.enqueue(bytes.slice(at, at + size));
      stream.close();
    },
  });
}

test("an answer is the same wherever the network splits it", async () => {
  const body = lines(started, said("é\n馬"), said("🐎"), done);
  for (let size = 1; size <= 64; size++) {
    const thread = threadOn(() => Promise.resolve(new Response(inChunks(body, size))));
    await thread.send({ text: "Hello" });
    expect(thread.getState()).toMatchObject({
      running: false,
      sessionId: "s",
      messages: [{ text: "Hello" }, { status: "completed", parts: [{ text: "é\n馬🐎" }] }],
    });
  }
});

test.each([
  ["a stream that breaks off", new Response(lines(started, said("Half"))), [{ text: "Half" }, { code: "connection" }]],
  ["a refusal", Response.json({ error: { code: "rate_limited" } }, { status: 429 }), [{ code: "rate_limited" }]],
  ["a proxy's page", new Response("<html>", { status: 502 }), [{ message: "The server answered 502." }]],
])("%s fails the run and keeps the prompt", async (_, response, parts) => {
  const thread = threadOn(() => Promise.resolve(response));
  await thread.send({ text: "Hello" });
  expect(thread.getState()).toMatchObject({
    running: false,
    messages: [{ text: "Hello" }, { status: "failed", parts }],
  });
});

test("a cancel before the first event hangs up", async () => {
  const thread = threadOn(
    (_, init) => new Promise((_, reject) => init?.signal?.addEventListener("abort", () => reject(new Error("gone")))),
  );
  const sent = thread.send({ text: "Hello" });
  await expect(thread.send({ text: "Again" })).rejects.toThrow("busy");
  await thread.cancel();
  await sent;
  expect(thread.getState().messages).toMatchObject([{ text: "Hello" }, { status: "cancelled", parts: [] }]);
});
