import { useExternalStoreRuntime, type AppendMessage, type AssistantRuntime } from "@assistant-ui/react";
import { useCallback, useSyncExternalStore } from "react";
import type { Message } from "../../src/thread/fold";
import { convert, type CardOf } from "./convert";
import type { Thread } from "./thread";
import type { Input } from "./transport";

/** Returns the runtime for an AssistantRuntimeProvider. Give it the same cardOf at each render. */
export function usePaddockRuntime(thread: Thread, cardOf?: CardOf): AssistantRuntime {
  const { messages, running, pending } = useSyncExternalStore(thread.subscribe, thread.getState, thread.getState);
  return useExternalStoreRuntime({
    messages,
    isRunning: running,
    convertMessage: useCallback(
      (message: Message, index: number) => convert(message, index, pending, cardOf),
      [pending, cardOf],
    ),
    onNew: (message) => thread.send(inputOf(message)),
    onCancel: thread.cancel,
  });
}

function inputOf({ content, attachments = [] }: AppendMessage): Input {
  const parts = [...content, ...attachments.flatMap((attachment) => attachment.content)];
  return {
    text: parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n\n"),
    images: parts.flatMap((part) => {
      if (part.type !== "image") return [];
      const [, mediaType = "", data = ""] = /^data:([^;]*);base64,(.*)$/s.exec(part.image) ?? [];
      return [{ mediaType, data }]; // The server refuses an empty one, so none is lost in silence.
    }),
  };
}
