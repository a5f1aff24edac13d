import type { PermissionRequest, RunEvent } from "../../src/api/types";
import { fold, type Message } from "../../src/thread/fold";
import { PaddockError, type Input, type Transport } from "./transport";

export interface ThreadState {
  messages: readonly Message[];
  running: boolean;
  /** What the agent is waiting to be allowed. */
  pending: readonly PermissionRequest[];
  sessionId?: string;
}

/** One conversation with an agent. It needs no React. */
export interface Thread {
  getState: () => ThreadState;
  subscribe: (listener: () => void) => () => void;
  /** Resolves when the run ends. A failure becomes a part of the answer. */
  send: (input: Input) => Promise<void>;
  cancel: () => Promise<void>;
  answer: (id: string, optionId: string, answers?: Record<string, string[]>) => Promise<void>;
}

export function createThread(transport: Transport, agent: string): Thread {
  let state: ThreadState = { messages: [], running: false, pending: [] };
  let runId: string | undefined;
  let connection = new AbortController();
  const listeners = new Set<() => void>();

  function set(change: Partial<ThreadState>) {
    state = { ...state, ...change };
    for (const listener of listeners) listener();
  }

  async function send(input: Input) {
    if (state.running) throw new PaddockError("conflict", "The thread is busy with another run.");
    // The prompt shows at once, so the thread gives the run an id of its own.
    const localId = `turn${state.messages.length}`;
    const take = (events: RunEvent[]) => {
      const local = events.map((event) => ({ ...event, runId: localId }));
      set({
        messages: fold(state.messages, local),
        pending: events.reduce(pendingAfter, state.pending),
        running: events.at(-1)?.type !== "done",
        sessionId: events.find((event) => event.type === "session_started")?.sessionId ?? state.sessionId,
      });
    };
    const { signal } = (connection = new AbortController());
    runId = undefined;
    take([{ type: "user_input", runId: localId, ...input }]);
    try {
      for await (const events of transport.turn({ agent, sessionId: state.sessionId, input }, signal)) {
        runId = events[0]?.runId;
        take(events);
        if (events.at(-1)?.type === "done") return;
      }
      throw new Error("The connection ended before the run did.");
    } catch (cause) {
      const code = cause instanceof PaddockError ? cause.code : "connection";
      const error = { code, message: cause instanceof Error ? cause.message : String(cause), fix: "" };
      if (!signal.aborted) take([{ type: "error", runId: localId, error }]);
      take([
        { type: "done", runId: localId, status: signal.aborted ? "cancelled" : "failed", exitCode: null, signal: "" },
      ]);
    }
  }

  return {
    getState: () => state,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    send,
    async cancel() {
      const current = connection;
      if (runId === undefined) current.abort();
      else await transport.cancel(runId).catch(() => current.abort());
    },
    async answer(id, optionId, answers) {
      await transport.answer({ runId: runId ?? "", id, optionId, answers });
      set({ pending: state.pending.filter((request) => request.id !== id) });
    },
  };
}

function pendingAfter(pending: readonly PermissionRequest[], event: RunEvent): readonly PermissionRequest[] {
  switch (event.type) {
    case "permission_request":
      return [...pending, event];
    case "permission_denied":
    case "tool_finished":
      return pending.filter((request) => request.id !== event.id && request.toolId !== event.id);
    case "done":
      return [];
    default:
      return pending;
  }
}
