import { AssistantRuntimeProvider, ThreadPrimitive, useExternalStoreRuntime } from "@assistant-ui/react";
import { ArrowDown } from "lucide-react";
import type { PermissionRequest } from "../../api/types";
import { IconButton } from "../../components/Button";
import { Spinner } from "../../components/states";
import { convertMessage } from "../../thread/convert";
import type { Message } from "../../thread/fold";
import { AssistantMessage, UserMessage } from "./Messages";
import { PendingContext } from "./ToolCard";

interface Props {
  messages: Message[];
  running: boolean;
  pending: PermissionRequest[];
  /** The text is a command's output, not Markdown. */
  plain: boolean;
}

// The composer is Paddock's own, since it also sends while a run goes on.
const onNew = () => Promise.resolve();

export function Thread({ messages, running, pending, plain }: Props) {
  const runtime = useExternalStoreRuntime({ messages, convertMessage, onNew, isRunning: running });
  return (
    <AssistantRuntimeProvider runtime={runtime}>
      <PendingContext value={pending}>
        <ThreadPrimitive.Root className="relative flex min-h-0 flex-1 flex-col">
          <ThreadPrimitive.Viewport role="log" aria-label="Conversation" className="flex-1 overflow-y-auto">
            <div className="mx-auto max-w-page space-y-4 p-6">
              <ThreadPrimitive.Messages>
                {({ message }) => (message.role === "user" ? <UserMessage /> : <AssistantMessage plain={plain} />)}
              </ThreadPrimitive.Messages>
              {running && pending.length === 0 && (
                <p className="flex items-center gap-2 text-muted">
                  <Spinner label="Working" /> Working…
                </p>
              )}
            </div>
            <ThreadPrimitive.ScrollToBottom asChild>
              <IconButton
                label="Go to the end"
                look="plain"
                className="absolute bottom-3 left-1/2 -translate-x-1/2 rounded-full! shadow-float disabled:invisible"
              >
                <ArrowDown />
              </IconButton>
            </ThreadPrimitive.ScrollToBottom>
          </ThreadPrimitive.Viewport>
        </ThreadPrimitive.Root>
      </PendingContext>
    </AssistantRuntimeProvider>
  );
}
