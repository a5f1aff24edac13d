import type { AssistantMessage, Message, Part, ToolPart, UserMessage } from "./fold";

/** Whose event it is: a run's, and within that perhaps a subagent's. */
interface Author {
  runId: string;
  parentId?: string;
}

type Test<Found extends Part> = (part: Part) => part is Found;
type Edit<Found extends Part> = (part: Found) => Partial<Found>;

/** Edits a list of messages without changing those that it was given. Each is copied once, when it first changes. */
export class MessageEditor {
  readonly messages: Message[];
  private readonly copies = new Set<Message>();

  constructor(messages: readonly Message[]) {
    this.messages = [...messages];
  }

  /** Returns the message that the run is writing. */
  answer(runId: string): AssistantMessage {
    let last = this.messages.at(-1);
    if (last?.role !== "assistant" || last.runId !== runId) {
      const spend = { tokens: 0, costUsd: null, model: "" };
      last = { role: "assistant", runId, parts: [], status: "running", spend };
      this.messages.push(last);
    }
    return this.editable(this.messages.length - 1, last);
  }

  /** Adds the user's message, and after it the answer, which takes over the run's spend. */
  addPrompt(message: UserMessage) {
    const before = this.answer(message.runId);
    before.status = "continued";
    this.endRetry(message.runId);
    if (before.parts.length === 0) this.messages.pop();
    this.messages.push(message);
    this.answer(message.runId).spend = before.spend;
  }

  /** Adds a part to the answer or, if it is a subagent's, to the call that started the subagent. */
  add(author: Author, part: Part) {
    const { runId, parentId } = author;
    const addStep = ({ steps = [] }: ToolPart) => ({ steps: [...steps, part] });
    if (parentId && this.changeTool(author, parentId, addStep)) {
      this.changeTool({ runId }, parentId, ({ state }) => ({ inBackground: state === "done" }));
    } else {
      this.answer(runId).parts.push(part);
    }
    this.endRetry(runId);
  }

  endRetry(runId: string) {
    const last = this.messages.at(-1);
    if (last?.role === "assistant" && last.retrying) delete this.answer(runId).retrying;
  }

  changeTool(author: Author, id: string, edit: Edit<ToolPart>) {
    return this.change<ToolPart>(author, (part): part is ToolPart => part.type === "tool" && part.id === id, edit);
  }

  /** Changes the latest part that passes the test, and reports whether there is one. */
  change<Found extends Part>({ runId, parentId }: Author, test: Test<Found>, edit: NoInfer<Edit<Found>>) {
    for (let index = this.messages.length - 1; index >= 0; index--) {
      const message = this.messages[index];
      // Only a subagent outlives the run that started it.
      if (message?.runId !== runId && !parentId) break;
      if (message?.role !== "assistant") continue;
      const change = findChange(message.parts, test, edit);
      if (!change) continue;
      this.editable(index, message).parts[change.at] = change.part;
      return true;
    }
    return false;
  }

  /** The edit must leave a part such that it no longer passes the test. */
  changeAll<Found extends Part>(author: Author, test: Test<Found>, edit: NoInfer<Edit<Found>>) {
    let found = true;
    while (found) found = this.change(author, test, edit);
  }

  private editable(index: number, message: AssistantMessage) {
    if (this.copies.has(message)) return message;
    const copy = { ...message, parts: [...message.parts] };
    this.copies.add(copy);
    this.messages[index] = copy;
    return copy;
  }
}

/** Returns which of the parts an edit replaces, and with what. It looks among subagents' steps too. */
function findChange<Found extends Part>(
  parts: Part[],
  test: Test<Found>,
  edit: Edit<Found>,
): { at: number; part: Part } | undefined {
  for (let at = parts.length - 1; at >= 0; at--) {
    const part = parts[at];
    if (!part) continue;
    const tool = part.type === "tool" ? part : undefined;
    if (test(part)) return { at, part: { ...part, ...edit(part) } };
    if (!tool?.steps) continue;
    const inner = findChange(tool.steps, test, edit);
    if (inner) return { at, part: { ...tool, steps: tool.steps.with(inner.at, inner.part) } };
  }
}
