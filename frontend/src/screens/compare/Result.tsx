import { CircleCheck, CircleDashed, CircleX, Hand, LoaderCircle } from "lucide-react";
import type { ComparisonEntry } from "../../api/types";
import { withMachine } from "../../shell/machine";
import { useRuntimeName } from "../../shell/startup";
import { useChatState } from "../chat/chats";
import { outcomeOf } from "./words";

const looks = {
  busy: { Icon: LoaderCircle, colour: "text-muted *:first:animate-spin" },
  waiting: { Icon: Hand, colour: "text-warn" },
  good: { Icon: CircleCheck, colour: "text-good" },
  bad: { Icon: CircleX, colour: "text-bad" },
  plain: { Icon: CircleDashed, colour: "text-muted" },
};

/** Says where an entry stands. */
export function Result({ entry }: { entry: ComparisonEntry }) {
  const { text, tone } = outcomeOf(entry, useChatState(entry.sessionId).pending.length > 0);
  const { Icon, colour } = looks[tone];
  return (
    <span className={`inline-flex items-center gap-1.5 font-medium whitespace-nowrap ${colour}`}>
      <Icon /> {text}
    </span>
  );
}

/** Returns a function that names an entry by its agent and model. */
export function useEntryName() {
  const runtimeName = useRuntimeName();
  return ({ agent, runtime, model, machine }: ComparisonEntry) =>
    withMachine(agent ?? runtimeName(runtime), machine) + (model ? ` · ${model}` : "");
}

export function EntryName({ entry }: { entry: ComparisonEntry }) {
  const name = useEntryName()(entry);
  return (
    <span className="flex min-w-0 items-center gap-2" title={name}>
      <span className="size-4.5 shrink-0 rounded bg-selected text-center text-xs font-normal tabular-nums">
        {entry.number}
      </span>
      <span className="truncate font-medium">{name}</span>
    </span>
  );
}
