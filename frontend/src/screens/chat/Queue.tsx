import { Clock, Pencil } from "lucide-react";
import { call } from "../../api/bridge";
import type { QueuedInput } from "../../api/types";
import { IconButton } from "../../components/Button";
import { addToDraft } from "./draft";

interface Props {
  sessionId: string;
  queue: QueuedInput[];
  running: boolean;
  problem?: string;
}

export function Queue({ sessionId, queue, running, problem }: Props) {
  if (queue.length === 0) return null;
  const takeBack = async (input: QueuedInput) => {
    await call("unqueue", { sessionId, inputId: input.id });
    addToDraft(sessionId, input);
  };
  return (
    <ul aria-label="Queued messages" className="max-h-32 shrink-0 overflow-y-auto rounded-lg border bg-panel">
      {queue.map((input) => (
        <li key={input.id} className="flex items-center gap-2 pl-3">
          <Clock className="text-muted" />
          <span className="min-w-0 flex-1 truncate">{input.text || "An image"}</span>
          <span className="text-xs text-muted">{running ? "Queued" : "Held"}</span>
          <IconButton label="Take back to edit" onClick={() => void takeBack(input)}>
            <Pencil />
          </IconButton>
        </li>
      ))}
      {problem && <li className="px-3 pb-1.5 text-bad">{problem}</li>}
    </ul>
  );
}
