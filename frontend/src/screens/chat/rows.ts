// A thread is drawn as rows: a prompt, a tool call, a piece of an answer. Only the last
// ones are on the page, so that what a token or a switch costs does not grow with the chat.

import type { AssistantMessage, Message, Part, UserMessage } from "../../thread/fold";
import { parseDiff } from "./diff";
import { piecesOf } from "./pieces";

type Content =
  | { kind: "prompt"; prompt: UserMessage }
  | { kind: "part"; part: Part; closed?: boolean }
  | { kind: "piece"; text: string; streaming: boolean }
  | { kind: "ending"; answer: AssistantMessage };

/** `message` is the index of the row's message. */
export type Row = Content & { id: string; message: number };

/** A row, by the index of its message and its index among that message's rows. */
export interface Place {
  message: number;
  row: number;
}

/** A page fills a tall window, and is quick to draw. A row weighs 1, and its Markdown adds to that. */
export const pageWeight = 32;
const charactersPerWeight = 250;

/** Rows keep their identity for as long as what they show does. */
const cache = new WeakMap<Message | Part, Row[]>();

function cached(source: Message | Part, make: () => Row[]) {
  const rows = cache.get(source) ?? make();
  cache.set(source, rows);
  return rows;
}

function rowsOfPart(part: Part, message: number, at: number, streaming: boolean): Row[] {
  if (part.type !== "text") return [{ kind: "part", part, message, id: `${message}/${at}` }];
  if (part.text.trim() === "") return [];
  return piecesOf(part.text).map((text, index, pieces) => ({
    kind: "piece",
    text,
    streaming: streaming && index === pieces.length - 1,
    message,
    id: `${message}/${at}/${index}`,
  }));
}

/** The rows of the part that was last streamed. */
let streamed: Row[] = [];

/** A growing text is a new part at each token, but its finished pieces are the same rows. */
function withKnownRows(rows: Row[]) {
  const isSame = (a: Row, b: Row) =>
    a.kind === "piece" && b.kind === "piece" && a.id === b.id && a.streaming === b.streaming && a.text === b.text;
  streamed = rows.map((row, index) => {
    const known = streamed[index];
    return known && isSame(known, row) ? known : row;
  });
  return streamed;
}

/** An agent says its plan, or writes it to a file, before it proposes it. Only the plan's card shows it in full. */
function rowsBeforePlan(part: Part, plan: string, message: number, at: number): Row[] {
  if (part.type === "text") return rowsOfPart({ ...part, text: part.text.replace(plan, "") }, message, at, false);
  const added = parseDiff((part.type === "tool" && part.diff) || "").filter(({ kind }) => kind === "added");
  const closed = added.length > 0 && added.every(({ text }) => plan.includes(text.slice(1).trim()));
  return [{ kind: "part", part, closed, message, id: `${message}/${at}` }];
}

const planIn = (part: Part | undefined) => (part?.type === "tool" ? part.request?.plan?.trim() : undefined);

function rowsOfAnswer(answer: AssistantMessage, message: number, plain: boolean): Row[] {
  const rows = answer.parts.flatMap((part, at): Row[] => {
    if (plain) return cached(part, () => [{ kind: "part", part, message, id: `${message}/${at}` }]);
    const plan = planIn(answer.parts[at + 1]) ?? planIn(answer.parts[at + 2]);
    if (plan) return rowsBeforePlan(part, plan, message, at);
    const streaming = answer.status === "running" && at === answer.parts.length - 1;
    if (streaming) return withKnownRows(rowsOfPart(part, message, at, true));
    return cached(part, () => rowsOfPart(part, message, at, false));
  });
  if (answer.status === "running" || answer.status === "continued") return rows;
  return [...rows, { kind: "ending", answer, message, id: `${message}/end` }];
}

/** A thread's messages. Where they are `plain`, their text is a command's output and not Markdown. */
export interface Source {
  messages: readonly Message[];
  plain: boolean;
}

function rowsOf({ messages, plain }: Source, index: number): Row[] {
  const message = messages[index];
  if (!message) return [];
  if (message.role === "assistant") return cached(message, () => rowsOfAnswer(message, index, plain));
  return cached(message, () => [{ kind: "prompt", prompt: message, message: index, id: `${index}` }]);
}

export const weightOf = (row: Row) => (row.kind === "piece" ? 1 + row.text.length / charactersPerWeight : 1);

/** Returns the rows from a place to the end. */
export function rowsFrom(source: Source, first: Place) {
  const rows = rowsOf(source, first.message).slice(first.row);
  for (let index = first.message + 1; index < source.messages.length; index++) rows.push(...rowsOf(source, index));
  return rows;
}

/** Returns the place that is one page before another. */
export function pageBefore(source: Source, place: Place): Place {
  let weight = 0;
  for (let message = place.message; message >= 0; message--) {
    const all = rowsOf(source, message);
    const rows = message === place.message ? all.slice(0, place.row) : all;
    for (const [row, content] of [...rows.entries()].reverse()) {
      weight += weightOf(content);
      if (weight >= pageWeight) return { message, row };
    }
  }
  return { message: 0, row: 0 };
}

export const lastPage = (source: Source) => pageBefore(source, { message: source.messages.length, row: 0 });
