import type { ImageFile, RunEvent } from "../../src/api/types";

export interface Input {
  text: string;
  images?: ImageFile[];
}

export interface TransportOptions {
  /** The server's address with its prefix, such as "http://127.0.0.1:8080/api". */
  url: string;
  token?: string;
  /** For a server that knows its users another way. */
  fetch?: typeof fetch;
}

export interface Transport {
  /** Yields a run's events in the batches in which they arrive. Aborting cancels the run. */
  turn(request: { agent: string; sessionId?: string; input: Input }, signal: AbortSignal): AsyncIterable<RunEvent[]>;
  cancel(runId: string): Promise<void>;
  answer(decision: { runId: string; id: string; optionId: string; answers?: Record<string, string[]> }): Promise<void>;
}

/** A request that the server refused. */
export class PaddockError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export function createTransport(options: TransportOptions): Transport {
  async function post(route: string, body: object, signal?: AbortSignal) {
    const response = await (options.fetch ?? fetch)(`${options.url.replace(/\/$/, "")}/agent/${route}`, {
      method: "POST",
      headers: {
        "Content-Type": "application/json",
        ...(options.token && { Authorization: `Bearer ${options.token}` }),
      },
      body: JSON.stringify(body),
      signal,
    });
    if (response.ok) return response;
    const { error } = (await response.json().catch(() => ({}))) as { error?: { code: string; message: string } };
    throw new PaddockError(error?.code ?? "internal", error?.message ?? `The server answered ${response.status}.`);
  }

  return {
    async *turn({ input: { text, images = [] }, ...request }, signal) {
      const input = [...images.map((image) => ({ type: "image", ...image })), { type: "text", text }];
      const { body } = await post("turn", { ...request, input }, signal);
      if (body) yield* batches(body.pipeThrough(new TextDecoderStream()).getReader());
    },
    async cancel(runId) {
      await post("cancel", { runId });
    },
    async answer(decision) {
      await post("permission", decision);
    },
  };
}

async function* batches(reader: ReadableStreamDefaultReader<string>) {
  let partial = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const [first = "", ...rest] = chunk.value.split("\n");
    const lines = [partial + first, ...rest];
    partial = lines.pop() ?? "";
    if (lines.length > 0) yield lines.map((line) => JSON.parse(line) as RunEvent);
  }
}
