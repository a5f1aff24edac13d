// The fold from a session's events to its messages. It serves live runs and stored
// ones alike, and needs neither Wails nor React.

import type { ImageFile, Notice, RunError, RunEvent, RunStatus, ToolStarted } from "../api/types";

export interface TextPart {
  type: "text" | "reasoning";
  id: string;
  text: string;
}

export interface ToolPart extends ToolStarted {
  type: "tool";
  /** Only a transcript has "unanswered" calls. */
  state: "running" | "done" | "failed" | "denied" | "unanswered";
  output: string;
}

export type Part = TextPart | ToolPart | ({ type: "notice" } & Notice) | ({ type: "error" } & RunError);

export interface Spend {
  tokens: number;
  /** Null where nothing was priced. */
  costUsd: number | null;
  /** Some of the cost comes from Paddock’s price table. */
  estimated?: boolean;
  /** Some tokens have no price. */
  partial?: boolean;
  model: string;
}

export interface UserMessage {
  role: "user";
  runId: string;
  text: string;
  images: ImageFile[];
}

export interface AssistantMessage {
  role: "assistant";
  runId: string;
  parts: Part[];
  /** Input mid-run splits the answer. All but its last message are "continued". */
  status: RunStatus | "continued";
  spend: Spend;
}

export type Message = UserMessage | AssistantMessage;

/** Returns the messages after the events. Messages that don't change keep their identity. */
export function fold(messages: readonly Message[], events: readonly RunEvent[]): Message[] {
  const draft = new Draft(messages);
  for (const event of events) apply(draft, event);
  return draft.messages;
}

function apply(draft: Draft, event: RunEvent) {
  const { runId } = event;
  switch (event.type) {
    case "user_input":
      draft.interject({ role: "user", runId, text: event.text, images: event.images ?? [] });
      break;
    case "text_delta":
    case "reasoning_delta": {
      const type = event.type === "text_delta" ? "text" : "reasoning";
      const found = draft.change<TextPart>(runId, type, event.partId, (part) => ({
        text: event.replace ? event.text : part.text + event.text,
      }));
      if (!found) draft.answer(runId).parts.push({ type, id: event.partId, text: event.text });
      break;
    }
    case "tool_started":
      draft.answer(runId).parts.push({ ...event, type: "tool", state: "running", output: "" });
      break;
    case "tool_finished":
      draft.change<ToolPart>(runId, "tool", event.id, (tool) =>
        tool.state === "denied" ? {} : { state: event.error ? "failed" : "done", output: event.output },
      );
      break;
    case "permission_denied":
      if (!draft.change<ToolPart>(runId, "tool", event.id, () => ({ state: "denied", output: event.reason }))) {
        const message = `${event.toolName} was denied. ${event.reason}`;
        draft.answer(runId).parts.push({ type: "notice", code: "denied", message });
      }
      break;
    case "usage": {
      const answer = draft.answer(runId);
      const { tokens, costUsd, estimated, partial, model } = answer.spend;
      answer.spend = {
        tokens: tokens + event.inputTokens + event.cacheTokens + event.outputTokens,
        costUsd: event.costUsd === null ? costUsd : (costUsd ?? 0) + event.costUsd,
        estimated: event.costSource === "estimated" || estimated,
        partial: event.costPartial === true || partial,
        model: model || (event.model ?? ""),
      };
      break;
    }
    case "notice":
      draft.answer(runId).parts.push({ type: "notice", code: event.code, message: event.message });
      break;
    case "error":
      draft.answer(runId).parts.push({ type: "error", ...event.error });
      break;
    case "done":
      draft.answer(runId).status = event.status;
      draft.failOpenTools(runId); // A run that a crash cut off has some.
      break;
    case "session_started":
    case "permission_request":
      break;
  }
}

/** Messages being edited. Each is copied once, when it first changes. */
class Draft {
  readonly messages: Message[];
  private readonly copies = new Set<Message>();

  constructor(messages: readonly Message[]) {
    this.messages = [...messages];
  }

  /** Returns the message that the run is writing. */
  answer(runId: string): AssistantMessage {
    let last = this.messages.at(-1);
    if (last?.role !== "assistant" || last.runId !== runId) {
      last = { role: "assistant", runId, parts: [], status: "running", spend: { tokens: 0, costUsd: null, model: "" } };
      this.messages.push(last);
    }
    return this.editable(this.messages.length - 1, last);
  }

  /** Adds the user's message, and after it the answer, which takes over the run's spend. */
  interject(message: UserMessage) {
    const before = this.answer(message.runId);
    const { spend } = before;
    before.status = "continued";
    if (before.parts.length === 0) this.messages.pop();
    this.messages.push(message);
    this.answer(message.runId).spend = spend;
  }

  /** Changes a part of the run, and reports whether it has that part. */
  change<P extends TextPart | ToolPart>(runId: string, type: P["type"], id: string, edit: (part: P) => Partial<P>) {
    for (const [index, message] of this.answers(runId)) {
      const at = message.parts.findLastIndex((part) => part.type === type && part.id === id);
      if (at < 0) continue;
      const part = message.parts[at] as P;
      this.editable(index, message).parts[at] = { ...part, ...edit(part) };
      return true;
    }
    return false;
  }

  failOpenTools(runId: string) {
    for (const [, message] of this.answers(runId)) {
      for (const part of message.parts) {
        if (part.type === "tool" && part.state === "running") {
          this.change<ToolPart>(runId, "tool", part.id, () => ({ state: "failed" }));
        }
      }
    }
  }

  /** Yields the run's answers with their indexes, latest first. */
  private *answers(runId: string) {
    for (let index = this.messages.length - 1; this.messages[index]?.runId === runId; index--) {
      const message = this.messages[index];
      if (message?.role === "assistant") yield [index, message] as const;
    }
  }

  private editable(index: number, message: AssistantMessage) {
    if (this.copies.has(message)) return message;
    const copy = { ...message, parts: [...message.parts] };
    this.copies.add(copy);
    this.messages[index] = copy;
    return copy;
  }
}
