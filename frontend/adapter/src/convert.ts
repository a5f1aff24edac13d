import type { ThreadMessageLike } from "@assistant-ui/react";
import type { PermissionRequest } from "../../src/api/types";
import { convertMessage } from "../../src/thread/convert";
import type { Message, ToolPart } from "../../src/thread/fold";

/** Becomes the part "data-<name>". */
export interface Card {
  name: string;
  data: unknown;
}

/** Picks a card to follow a tool call that succeeded. The result is parsed if it is JSON. */
export type CardOf = (tool: ToolPart, result: unknown) => Card | undefined;

type Content = Exclude<ThreadMessageLike["content"], string>[number];

/** Converts a message, with assistant-ui's own part for a tool call. */
export function convert(
  message: Message,
  index: number,
  pending: readonly PermissionRequest[],
  cardOf?: CardOf,
): ThreadMessageLike {
  const converted = convertMessage(message, index);
  if (message.role === "user" || typeof converted.content === "string") return converted;
  const content = converted.content.flatMap((like, at) => {
    const part = message.parts[at];
    return part?.type === "tool" ? toolParts(part, cardOf) : [like];
  });
  if (message.status === "running")
    content.push(...pending.map((data) => ({ type: "data-permission" as const, data })));
  return { ...converted, content, metadata: { custom: { usage: message.spend } } };
}

function toolParts(tool: ToolPart, cardOf?: CardOf): Content[] {
  const result = tool.state === "running" ? undefined : parse(tool.output);
  const isError = tool.state !== "running" && tool.state !== "done";
  const call: Content = {
    type: "tool-call",
    toolCallId: tool.id,
    toolName: tool.name,
    argsText: JSON.stringify(tool.input),
    result,
    isError,
  };
  const card = tool.state === "done" ? cardOf?.(tool, result) : undefined;
  return card ? [call, { type: `data-${card.name}`, data: card.data }] : [call];
}

function parse(output: string): unknown {
  try {
    return JSON.parse(output);
  } catch {
    return output;
  }
}
