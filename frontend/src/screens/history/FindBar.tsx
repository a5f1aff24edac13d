import { useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronUp, Search, X } from "lucide-react";
import { useEffect, useEffectEvent, useState, type KeyboardEvent } from "react";
import { call, messageOf } from "../../api/bridge";
import type { Session } from "../../api/types";
import { IconButton } from "../../components/Button";
import { useSettled } from "../../components/useSettled";
import { findIn, useView } from "./view";

/** A message to show, and the query whose words to mark in it. */
export interface Match {
  messageId: string;
  query: string;
}

const fieldId = "find-in-transcript";

/** Opens the bar, or selects its text again. */
export function startFinding(sessionId: string) {
  if (useView.getState().find?.sessionId !== sessionId) findIn(sessionId, "");
  document.querySelector<HTMLInputElement>(`#${fieldId}`)?.select();
}

interface Props {
  session: Session;
  text: string;
  onMatch: (match?: Match) => void;
}

/** Go does the looking, since only the steps in view are on the page. */
export function FindBar({ session, text, onMatch }: Props) {
  const query = useSettled(text, 150).trim();
  const { data: ids, error } = useQuery({
    queryKey: ["find", session.id, query, session.updatedAt],
    queryFn: () => call("findInSession", { sessionId: session.id, text: query }),
    // A session that grows keeps its matches until the new ones are there.
    placeholderData: (earlier, asked) => (asked?.queryKey[2] === query ? earlier : undefined),
    gcTime: 0,
  });
  const [place, setPlace] = useState({ query, index: 0 });
  const count = ids?.length ?? 0;
  const index = place.query === query && place.index < count ? place.index : 0;
  const messageId = ids?.[index];
  const report = useEffectEvent(onMatch);
  useEffect(() => report(messageId ? { messageId, query } : undefined), [messageId, query]);

  const move = (by: number) => count > 0 && setPlace({ query, index: (index + by + count) % count });
  const close = () => {
    onMatch(undefined);
    useView.setState({ find: undefined });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") {
      event.preventDefault(); // The transcript would go back to the list.
      close();
    } else if (event.key === "Enter" && event.target instanceof HTMLInputElement) {
      move(event.shiftKey ? -1 : 1);
    }
  };
  const status = count > 0 ? `${index + 1} of ${count.toLocaleString("en")}` : "No match";
  return (
    <div role="search" className="flex shrink-0 items-center gap-1 border-b py-1.5 pr-2 pl-4" onKeyDown={onKeyDown}>
      <Search className="text-muted" />
      <input
        id={fieldId}
        autoFocus
        aria-label="Text to find"
        placeholder="Find in this session"
        spellCheck={false}
        className="field mx-1 min-w-0 flex-1"
        value={text}
        onChange={({ target }) => findIn(session.id, target.value)}
      />
      <span role="status" className="min-w-20 text-center text-xs text-muted tabular-nums">
        {error ? messageOf(error) : query && ids && status}
      </span>
      <IconButton data-repeats label="Previous match" disabled={count < 2} onClick={() => move(-1)}>
        <ChevronUp />
      </IconButton>
      <IconButton data-repeats label="Next match" disabled={count < 2} onClick={() => move(1)}>
        <ChevronDown />
      </IconButton>
      <IconButton label="Close the find bar" onClick={close}>
        <X />
      </IconButton>
    </div>
  );
}
