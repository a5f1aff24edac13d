// The least that connects an agent. The manual quotes it.
import { AssistantRuntimeProvider } from "@assistant-ui/react";
import { createThread, createTransport, usePaddockRuntime } from "paddock-assistant-ui";
import type { PropsWithChildren } from "react";

declare const token: string;

const thread = createThread(createTransport({ url: "http://127.0.0.1:8080/api", token }), "groom");

export function Chat({ children }: PropsWithChildren) {
  return <AssistantRuntimeProvider runtime={usePaddockRuntime(thread)}>{children}</AssistantRuntimeProvider>;
}
