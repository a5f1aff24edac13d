import { useQuery } from "@tanstack/react-query";
import { MessageSquare, Square } from "lucide-react";
import { useMemo } from "react";
import { call, messageOf } from "../../api/bridge";
import type { ComparisonEntry, Verdict } from "../../api/types";
import { IconButton } from "../../components/Button";
import { Loading } from "../../components/states";
import { visible } from "../../format";
import { MachineContext } from "../../shell/machine";
import { navigate } from "../../shell/memory";
import { ChatContext } from "../chat/ChatContext";
import { openChat, useChats, useChatState } from "../chat/chats";
import { Thread } from "../chat/Thread";
import { useTarget } from "../chat/useTarget";
import { EntryName } from "./Result";
import { verdictInWords } from "./words";

/** One entry's conversation, live, and what the check said. */
export function Column({ entry }: { entry: ComparisonEntry }) {
  const { sessionId, runs, check, status, error } = entry;
  const { running } = useChatState(sessionId);
  return (
    <section aria-label={`Entry ${entry.number}`} className="flex min-w-52 flex-1 basis-0 flex-col">
      <header className="flex h-9 shrink-0 items-center border-b bg-panel pr-1.5 pl-4 *:first:mr-auto">
        <EntryName entry={entry} />
        {running && (
          <IconButton label="Stop this entry" onClick={() => void call("stop", sessionId)}>
            <Square className="size-3! fill-current" />
          </IconButton>
        )}
        {runs > 0 && (
          <IconButton label="Open as a chat" onClick={() => navigate({ screen: "chat", sessionId })}>
            <MessageSquare />
          </IconButton>
        )}
      </header>
      {entry.notes && (
        <p className="max-h-16 shrink-0 overflow-y-auto px-4 pt-2 text-xs text-muted">{entry.notes.join(" ")}</p>
      )}
      {entry.pause && <p className="shrink-0 px-4 pt-2 text-xs text-muted">{entry.pause}</p>}
      {runs > 0 && <Conversation sessionId={sessionId} running={running} />}
      {runs === 0 && status === "running" && <Loading />}
      {error && !entry.errorCode && <p className="p-4 whitespace-pre-wrap text-bad wrap-anywhere">{error}</p>}
      {check && check.attempts > 0 && <CheckOutput verdict={check} />}
    </section>
  );
}

function Conversation({ sessionId, running }: { sessionId: string; running: boolean }) {
  const opening = useQuery({
    queryKey: ["chat", sessionId],
    queryFn: () => openChat(sessionId).then(() => sessionId),
    gcTime: 0,
  });
  const settings = useChats(({ open }) => open[sessionId]?.settings);
  const plain = useTarget(settings)?.capabilities.modelSelection === false;
  const context = useMemo(() => ({ sessionId, plain, canBranch: false, embedded: true }), [sessionId, plain]);
  if (opening.error) return <p className="p-4 text-bad wrap-anywhere">{messageOf(opening.error)}</p>;
  if (!settings) return <Loading />;
  return (
    <ChatContext value={context}>
      <MachineContext value={settings.machine ?? ""}>
        <Thread running={running} />
      </MachineContext>
    </ChatContext>
  );
}

function CheckOutput({ verdict }: { verdict: Verdict }) {
  return (
    <details className="shrink-0 border-t bg-panel text-xs">
      <summary className="cursor-default px-4 py-1.5 text-muted">{verdictInWords(verdict)}</summary>
      <pre tabIndex={0} className="code max-h-40 overflow-y-auto border-t">
        {visible(verdict.output) || "It printed nothing."}
      </pre>
    </details>
  );
}
