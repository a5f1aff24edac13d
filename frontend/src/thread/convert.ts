import type { ThreadMessageLike } from "@assistant-ui/react";
import type { ImageFile } from "../api/types";
import type { AssistantMessage, Message, Part } from "./fold";

type Content = Exclude<ThreadMessageLike["content"], string>[number];

/** Converts a message for assistant-ui. What that has no part for becomes a "data-*" part. */
export function convertMessage(message: Message, index: number): ThreadMessageLike {
  const id = `${message.runId}/${index}`;
  if (message.role === "user") {
    const images = message.images.map((image) => ({ type: "image" as const, image: dataUrl(image) }));
    return { id, role: "user", content: [...images, { type: "text", text: message.text }] };
  }
  const content = message.parts.map(convertPart);
  if (message.retrying) content.push({ type: "data-notice", data: { code: "retrying", message: message.retrying } });
  if (message.status === "running") return { id, role: "assistant", content, status: { type: "running" } };
  if (message.status !== "continued") {
    const ending: Ending = { status: message.status, spend: message.spend };
    content.push({ type: "data-ending", data: ending });
  }
  return { id, role: "assistant", content, status: { type: "complete", reason: "stop" } };
}

export type Ending = Pick<AssistantMessage, "status" | "spend">;

function convertPart(part: Part): Content {
  switch (part.type) {
    case "text":
    case "reasoning":
      return { type: part.type, text: part.text };
    default:
      return { type: `data-${part.type}`, data: part };
  }
}

export function dataUrl(image: ImageFile) {
  return `data:${image.mediaType};base64,${image.data}`;
}
