import {
  AssistantRuntimeProvider,
  MessagePrimitive,
  ThreadPrimitive,
  useAuiState,
  useExternalStoreRuntime,
  useThreadViewport,
  type ThreadMessageLike,
} from "@assistant-ui/react";
import { ArrowDown } from "lucide-react";
import { createContext, memo, use, useEffect, useMemo } from "react";
import { Button, IconButton } from "../../components/Button";
import { Spinner } from "../../components/states";
import type { Message } from "../../thread/fold";
import { useBranch } from "./branch";
import { ChatContext } from "./ChatContext";
import { useChats, useChatState } from "./chats";
import { StreamingContext } from "./CodeBlock";
import { ToggledContext } from "./Disclosure";
import { onShowEnd } from "./focus";
import { MarkdownPiece } from "./Markdown";
import { FoldedPrompt } from "./Messages";
import { PartView } from "./PartView";
import type { Row } from "./rows";
import { PendingContext } from "./ToolCard";
import { EndingRow, PromptRow } from "./Turn";
import { useRows } from "./useRows";
import { toggledIn } from "./views";

// The composer is Paddock's own, since it also sends while a run goes on.
const onNew = () => Promise.resolve();

/** To assistant-ui each row is a message, so that it redraws only the row that has changed. */
const convertMessage = (row: Row): ThreadMessageLike => ({
  id: row.id,
  role: "assistant",
  content: [{ type: "data-row", data: row }],
  status: { type: "complete", reason: "stop" },
});

/** The index of the first message that an edit or a fork will leave out, or -1. */
const LeftOutContext = createContext(-1);

const noMessages: Message[] = [];

export function Thread({ running }: { running: boolean }) {
  const { sessionId, plain, embedded } = use(ChatContext);
  const messages = useChats(({ open }) => open[sessionId]?.messages ?? noMessages);
  const { pending } = useChatState(sessionId);
  const source = useMemo(() => ({ messages, plain }), [messages, plain]);
  const { rows, hasEarlier, showEarlier, viewportProps } = useRows(sessionId, source);
  const runtime = useExternalStoreRuntime({ messages: rows, convertMessage, onNew, isRunning: running });
  const branch = useBranch(sessionId);
  const leftOutFrom = branch ? messages.findIndex(({ runId }) => runId === branch.runId) : -1;
  const last = messages.at(-1);
  const retrying = last?.role === "assistant" ? last.retrying : undefined;
  return (
    <AssistantRuntimeProvider runtime={runtime}>
      <PendingContext value={pending}>
        <ThreadPrimitive.Root className="relative flex min-h-0 flex-1 flex-col">
          <ThreadPrimitive.Viewport
            role="log"
            aria-label="Conversation"
            className="flex-1 overflow-y-auto contain-strict"
            {...viewportProps}
          >
            <div className={`mx-auto max-w-page pt-2 pb-5 ${embedded ? "px-4" : "px-6"}`}>
              {hasEarlier && (
                <Button look="quiet" className="w-full" onClick={showEarlier}>
                  Show earlier messages
                </Button>
              )}
              <LeftOutContext value={leftOutFrom}>
                <ThreadPrimitive.Messages>{renderRow}</ThreadPrimitive.Messages>
              </LeftOutContext>
              {running && pending.length === 0 && <Working retrying={retrying} />}
            </div>
            <ToEnd />
          </ThreadPrimitive.Viewport>
        </ThreadPrimitive.Root>
      </PendingContext>
    </AssistantRuntimeProvider>
  );
}

const Working = memo(function Working({ retrying }: { retrying?: string }) {
  return (
    <p className="flex gap-2 py-1.5 text-muted wrap-anywhere *:mt-0.75">
      <Spinner label="Working" /> {retrying ?? "Working…"}
    </p>
  );
});

const ToEnd = memo(function ToEnd() {
  const scrollToBottom = useThreadViewport((viewport) => viewport.scrollToBottom);
  useEffect(() => onShowEnd(() => scrollToBottom({ behavior: "instant" })), [scrollToBottom]);
  return (
    <div className="sticky bottom-0 h-0">
      <ThreadPrimitive.ScrollToBottom asChild>
        <IconButton
          label="Go to the end"
          look="plain"
          className="absolute bottom-3 left-1/2 -translate-x-1/2 rounded-full! shadow-float disabled:invisible"
        >
          <ArrowDown />
        </IconButton>
      </ThreadPrimitive.ScrollToBottom>
    </div>
  );
});

const renderRow = () => <RowMessage />;

function RowMessage() {
  const { sessionId } = use(ChatContext);
  // While a running chat has no rows yet, assistant-ui adds a message with no content.
  const content = useAuiState(({ message }) => message.content).at(0);
  const leftOutFrom = use(LeftOutContext);
  if (content?.type !== "data") return null;
  const row = content.data as Row;
  const isLeftOut = leftOutFrom >= 0 && row.message >= leftOutFrom;
  return (
    <MessagePrimitive.Root className={isLeftOut ? "opacity-40" : undefined}>
      <ToggledContext value={toggledIn(sessionId, row.id)}>
        <RowView row={row} />
      </ToggledContext>
    </MessagePrimitive.Root>
  );
}

const RowView = memo(function RowView({ row }: { row: Row }) {
  const { plain, embedded } = use(ChatContext);
  switch (row.kind) {
    case "prompt":
      if (embedded) return <FoldedPrompt id={row.id} text={row.prompt.text} />;
      return <PromptRow prompt={row.prompt} index={row.message} />;
    case "ending":
      return <EndingRow answer={row.answer} index={row.message} />;
    case "part":
      return <PartView part={row.part} plain={plain} closed={embedded === true || row.closed} />;
    case "piece":
      return (
        <div className="py-1.5">
          <StreamingContext value={row.streaming}>
            <MarkdownPiece text={row.text} />
          </StreamingContext>
        </div>
      );
  }
});
