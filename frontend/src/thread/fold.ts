// The fold from a session's events to its messages. It serves live runs and stored
// ones alike, and needs neither Wails nor React.

import type {
  ImageFile,
  Notice,
  PermissionRequest,
  PermissionResolved,
  RunError,
  RunEvent,
  RunStatus,
  ToolStarted,
  Usage,
} from "../api/types";
import { MessageEditor } from "./editor";

export interface TextPart {
  type: "text" | "reasoning";
  id: string;
  text: string;
}

export interface ToolPart extends ToolStarted {
  type: "tool";
  /** Only a transcript has "unanswered" calls. */
  state: "running" | "done" | "failed" | "denied" | "stopped" | "unanswered";
  output: string;
  /** What the subagent that this call started has done. */
  steps?: Part[];
  /** Its subagent works on in the background, though the call has returned. It lasts until the run ends. */
  inBackground?: boolean;
  /** What the user was asked about this call, and the answer. */
  request?: PermissionRequest;
  resolved?: PermissionResolved;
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
  /** The latest notice of a retry, until the agent gets through or gives up. */
  retrying?: string;
}

export type Message = UserMessage | AssistantMessage;

/** Returns the messages after the events. Messages and parts that don't change keep their identity. */
export function fold(messages: readonly Message[], events: readonly RunEvent[]): Message[] {
  const editor = new MessageEditor(messages);
  for (const event of events) apply(editor, event);
  return editor.messages;
}

type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;

function apply(editor: MessageEditor, event: RunEvent) {
  const { runId } = event;
  switch (event.type) {
    case "user_input":
      // A subagent's prompt is the input of the call that started it.
      if (!event.parentId) editor.addPrompt({ role: "user", runId, text: event.text, images: event.images ?? [] });
      break;
    case "text_delta":
    case "reasoning_delta":
      addText(editor, event);
      break;
    case "tool_started":
      startTool(editor, event);
      break;
    case "tool_finished":
      editor.changeTool(event, event.id, (tool) => finished(tool, event));
      break;
    case "permission_request":
      addRequest(editor, event);
      break;
    case "permission_resolved":
      resolveRequest(editor, event);
      break;
    case "permission_denied":
      deny(editor, event);
      break;
    case "usage": {
      const answer = editor.answer(runId);
      answer.spend = addUsage(answer.spend, event);
      break;
    }
    case "notice":
      if (event.code === "retrying") editor.answer(runId).retrying = event.message;
      else editor.add(event, { type: "notice", code: event.code, message: event.message });
      break;
    case "error":
      editor.add(event, { type: "error", ...event.error });
      break;
    case "done":
      endRun(editor, event);
      break;
  }
}

function addText(editor: MessageEditor, event: EventOf<"text_delta" | "reasoning_delta">) {
  const type = event.type === "text_delta" ? "text" : "reasoning";
  const id = event.parentId ? `${event.parentId}/${event.partId}` : event.partId;
  const found = editor.change(
    event,
    (part): part is TextPart => part.type === type && part.id === id,
    (part) => ({ text: event.replace ? event.text : part.text + event.text }),
  );
  if (found) editor.endRetry(event.runId);
  else editor.add(event, { type, id, text: event.text });
}

function startTool(editor: MessageEditor, event: EventOf<"tool_started">) {
  const { id, name, input, summary, command, diff } = event;
  const call = { id, name, input, summary, command, diff };
  // Its request may have come first.
  const found = editor.change(
    event,
    (part): part is ToolPart => part.type === "tool" && part.id === id && !!part.request && !part.output,
    () => call,
  );
  if (!found) editor.add(event, { ...call, type: "tool", state: "running", output: "" });
}

function finished(tool: ToolPart, { error, output }: EventOf<"tool_finished">): Partial<ToolPart> {
  // An agent reports a call that it did not get to make as one that failed.
  if (tool.state === "denied" || (tool.state === "stopped" && error)) return {};
  return { state: error ? "failed" : "done", output };
}

function addRequest(editor: MessageEditor, request: EventOf<"permission_request">) {
  const id = request.toolId || request.id;
  if (editor.changeTool(request, id, () => ({ request }))) return;
  if (!request.questions && !request.plan) return;
  const { toolName: name, input } = request;
  editor.add(request, { type: "tool", id, name, input, state: "running", output: "", request });
}

function resolveRequest(editor: MessageEditor, resolved: EventOf<"permission_resolved">) {
  editor.change(
    resolved,
    (part): part is ToolPart => part.type === "tool" && part.request?.id === resolved.id,
    (tool) => {
      if (!resolved.optionId) return { resolved, state: "stopped", output: "" };
      // A question or a plan needs no result of its own: the answer ends it.
      const isAnswered = tool.state === "running" && (!!resolved.answers || !!resolved.mode);
      return isAnswered ? { resolved, state: "done" } : { resolved };
    },
  );
}

function deny(editor: MessageEditor, event: EventOf<"permission_denied">) {
  const found = editor.change(
    event,
    (part): part is ToolPart => part.type === "tool" && (part.id === event.id || part.request?.id === event.id),
    (tool) => (tool.state === "stopped" ? {} : { state: "denied", output: event.reason }),
  );
  if (found) return;
  editor.add(event, { type: "notice", code: "denied", message: `${event.toolName} was denied. ${event.reason}` });
}

function addUsage(spend: Spend, usage: Usage): Spend {
  return {
    tokens: spend.tokens + usage.inputTokens + usage.cacheTokens + usage.outputTokens,
    costUsd: usage.costUsd === null ? spend.costUsd : (spend.costUsd ?? 0) + usage.costUsd,
    estimated: usage.costSource === "estimated" || spend.estimated,
    partial: usage.costPartial === true || spend.partial,
    model: spend.model || (usage.model ?? ""),
  };
}

function endRun(editor: MessageEditor, event: EventOf<"done">) {
  editor.answer(event.runId).status = event.status;
  editor.endRetry(event.runId);
  // A run that was stopped, or cut off by a crash, leaves calls open.
  const state = event.status === "cancelled" ? "stopped" : "failed";
  const isOpen = (part: Part): part is ToolPart => part.type === "tool" && part.state === "running";
  editor.changeAll(event, isOpen, () => ({ state }));
  const isInBackground = (part: Part): part is ToolPart => part.type === "tool" && !!part.inBackground;
  editor.changeAll(event, isInBackground, () => ({ inBackground: false }));
}
