import { useState } from "react";
import { useShallow } from "zustand/react/shallow";
import type { ComparisonEntry } from "../../api/types";
import { useChats } from "../chat/chats";
import { Request } from "../chat/Request";
import { EntryName } from "./Result";

/** Shows the entries' requests one at a time. A new one never takes the place of one that is being read. */
export function NextRequest({ entries }: { entries: ComparisonEntry[] }) {
  const states = useChats(useShallow(({ states }) => entries.map(({ sessionId }) => states[sessionId]?.state)));
  const waiting = entries.flatMap((entry, index) =>
    (states[index]?.pending ?? []).map((request) => ({ entry, request, key: `${entry.sessionId} ${request.id}` })),
  );
  const [shownKey, setShownKey] = useState<string>();
  const shown = waiting.find(({ key }) => key === shownKey) ?? waiting[0];
  if (!shown) return null;
  if (shown.key !== shownKey) setShownKey(shown.key);
  return (
    <div className="flex max-h-[60%] shrink-0 flex-col border-t bg-panel">
      <div className="mx-auto flex min-h-0 w-full max-w-page flex-col gap-1.5 px-4 py-2">
        <EntryName entry={shown.entry} />
        <Request key={shown.key} sessionId={shown.entry.sessionId} request={shown.request} more={waiting.length - 1} />
      </div>
    </div>
  );
}
