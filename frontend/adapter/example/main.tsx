import {
  AssistantRuntimeProvider,
  ComposerPrimitive,
  MessagePrimitive,
  ThreadPrimitive,
  type ToolCallMessagePartProps,
} from "@assistant-ui/react";
import {
  createThread,
  createTransport,
  usePaddockRuntime,
  type CardOf,
  type Ending,
  type PermissionRequest,
} from "paddock-assistant-ui";
import { createRoot } from "react-dom/client";

// Open the page with #token=…&agent=…, which a browser sends to no server.
const settings = new URLSearchParams(location.hash.slice(1));
const transport = createTransport({ url: "/api", token: settings.get("token") ?? "" });
const thread = createThread(transport, settings.get("agent") ?? "");

const cardOf: CardOf = (_, response) =>
  response instanceof Object && "result" in response && response.result instanceof Object
    ? { name: "record", data: response.result }
    : undefined;

function RecordCard({ data }: { data: Record<string, unknown> }) {
  return (
    <dl>
      {Object.entries(data).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{JSON.stringify(value)}</dd>
        </div>
      ))}
    </dl>
  );
}

function Tool({ toolName, argsText, result, isError }: ToolCallMessagePartProps) {
  return (
    <pre>{`${toolName} ${argsText} ${result === undefined ? "is running" : isError ? "failed" : "succeeded"}`}</pre>
  );
}

function Permission({ data }: { data: PermissionRequest }) {
  return (
    <fieldset>
      <legend>{data.prompt}</legend>
      <pre>{data.command ?? JSON.stringify(data.input)}</pre>
      {data.options.map(({ optionId, label }) => (
        <button key={optionId} onClick={() => void thread.answer(data.id, optionId)}>
          {label}
        </button>
      ))}
    </fieldset>
  );
}

const Problem = ({ data }: { data: { message: string } }) => <p role="alert">{data.message}</p>;
const End = ({ data }: { data: Ending }) => <small>{`${data.status}, ${data.spend.tokens} tokens`}</small>;

const parts = {
  Reasoning: ({ text }: { text: string }) => <blockquote>{text}</blockquote>,
  tools: { Fallback: Tool },
  data: { by_name: { record: RecordCard, permission: Permission, error: Problem, notice: Problem, ending: End } },
};

function Chat() {
  return (
    <AssistantRuntimeProvider runtime={usePaddockRuntime(thread, cardOf)}>
      <ThreadPrimitive.Messages>
        {({ message }) => (
          <article className={message.role}>
            <MessagePrimitive.Parts components={parts} />
          </article>
        )}
      </ThreadPrimitive.Messages>
      <ComposerPrimitive.Root>
        <ComposerPrimitive.Input aria-label="Message" />
        <ComposerPrimitive.Send>Send</ComposerPrimitive.Send>
        <ComposerPrimitive.Cancel>Stop</ComposerPrimitive.Cancel>
      </ComposerPrimitive.Root>
    </AssistantRuntimeProvider>
  );
}

createRoot(document.getElementById("root") ?? document.body).render(<Chat />);
