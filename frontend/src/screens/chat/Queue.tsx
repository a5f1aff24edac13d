import { useMutation } from "@tanstack/react-query";
import { Clock, Pencil } from "lucide-react";
import { call, messageOf } from "../../api/bridge";
import type { ChatSettings, QueuedInput } from "../../api/types";
import { Button, IconButton } from "../../components/Button";
import { addToDraft } from "./draft";
import { focusMessageBox } from "./focus";
import { continueIn } from "./settings";

interface Props {
  sessionId: string;
  queue: QueuedInput[];
  settings: ChatSettings;
  problem?: string;
}

/** The messages that the agent has not read. */
export function Queue({ queue, problem, ...chat }: Props) {
  if (queue.length === 0) return null;
  return (
    <ul
      aria-label="Queued messages"
      className="max-h-32 min-h-10.5 shrink-[100] overflow-y-auto rounded-xl border bg-panel p-1"
    >
      {queue.map((input) => (
        <Row key={input.id} input={input} {...chat} />
      ))}
      {problem && <li className="px-2 py-1 text-bad">{messageOf(problem)}</li>}
    </ul>
  );
}

const statuses = { sending: "Not read yet", queued: "Queued", held: "Not sent" };

function Row({ sessionId, settings, input }: Pick<Props, "sessionId" | "settings"> & { input: QueuedInput }) {
  const ids = { sessionId, inputId: input.id ?? "" };
  const send = useMutation({
    mutationFn: () => call("sendHeld", { ...ids, settings }),
  });
  const sendNow = async () => {
    const id = await send.mutateAsync();
    if (id && id !== sessionId) continueIn(id, sessionId);
  };
  const takeBack = async () => {
    await call("unqueue", ids);
    addToDraft(sessionId, input);
    focusMessageBox();
  };
  return (
    <li className="flex min-h-8 items-center gap-2 pl-2.5">
      <Clock className="text-muted" />
      <span className="min-w-0 flex-1 truncate">{input.text || "An image"}</span>
      <span className="pr-1 text-xs text-muted">{statuses[input.status]}</span>
      {input.status === "held" && (
        <Button aria-label="Send this message" disabled={send.isPending} onClick={() => void sendNow()}>
          Send
        </Button>
      )}
      {input.status !== "sending" && (
        <>
          <Button look="quiet" onClick={() => void call("unqueue", ids)}>
            Discard
          </Button>
          <IconButton label="Take back to edit" onClick={() => void takeBack()}>
            <Pencil />
          </IconButton>
        </>
      )}
    </li>
  );
}
