import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Archive, History, SearchX, Star } from "lucide-react";
import { memo } from "react";
import { call, messageOf } from "../../api/bridge";
import type { Scope } from "../../api/types";
import { Button } from "../../components/Button";
import { Empty, Unready } from "../../components/states";
import { formatCount, formatSpent, formatTokens, formatWhen, tokensOf } from "../../format";
import { addressOf, withMachine } from "../../shell/machine";
import { navigate } from "../../shell/memory";
import { useRuntimeName } from "../../shell/startup";
import { SessionStatus } from "../chat/SessionStatus";
import { costNote } from "../usage/costNote";
import { openSession, sessionsInPage, sessionsQuery } from "./lists";
import { Results } from "./Results";
import { Importing, useIsImporting } from "./SyncStatus";
import { useSessionFolders } from "./useSessionFolders";

const columns =
  "grid grid-cols-[minmax(0,1fr)_6rem_3.5rem_4.5rem_6rem] items-center gap-3 px-4 text-left *:truncate lg:grid-cols-[minmax(0,1fr)_6rem_8rem_3.5rem_4.5rem_6rem] *:nth-last-[-n+3]:text-right";

export function Sessions({ scope }: { scope: Scope }) {
  const count = useQuery({
    queryKey: ["sessions", "count", scope],
    queryFn: () => call("countSessions", scope),
    placeholderData: keepPreviousData,
  });
  const importing = useIsImporting();
  if (!count.isSuccess) return <Unready query={count} failure="The history can’t be read" rows={6} />;
  if (count.data === 0 && importing) return <Importing />;
  if (count.data === 0 && Object.values(scope).some(Boolean)) {
    return <Empty icon={SearchX} title="No session fits these filters" />;
  }
  if (count.data === 0) {
    return (
      <Empty icon={History} title="No sessions yet">
        Your agents’ sessions appear here as they happen, whether they run in Paddock or in a terminal.
        <Button look="primary" onClick={() => navigate({ screen: "chat" })}>
          Start a chat
        </Button>
      </Empty>
    );
  }
  return (
    <>
      <div className={`${columns} h-8 shrink-0 border-b text-xs font-medium text-muted`}>
        <span>{formatCount(count.data, "session")}</span>
        <span>Agent</span>
        <span className="max-lg:hidden">Folder</span>
        <span>Tokens</span>
        <span>Cost</span>
        <span>Updated</span>
      </div>
      <Results label="Sessions" count={count.data} rowHeight={36}>
        {(index) => <Row scope={scope} index={index} />}
      </Results>
    </>
  );
}

const Row = memo(function Row({ scope, index }: { scope: Scope; index: number }) {
  const runtimeName = useRuntimeName();
  const { nameOf } = useSessionFolders();
  const { data, error } = useQuery({ ...sessionsQuery(scope, index), placeholderData: keepPreviousData });
  if (error) return <p className="truncate px-4 leading-9 text-bad">{messageOf(error)}</p>;
  const session = data?.[index % sessionsInPage];
  if (!session) return null;
  const tokens = tokensOf(session.usage);
  return (
    <button
      type="button"
      tabIndex={-1}
      className={`${columns} border-b text-muted tabular-nums`}
      onClick={() => openSession(session.id)}
    >
      <span className="flex items-center gap-2 text-ink">
        {session.starred && <Star role="img" aria-label="Starred" className="fill-current text-warn" />}
        <span className="truncate">{session.title || "Untitled"}</span>
        <SessionStatus session={session} />
        {session.archived && <Archive role="img" aria-label="Archived" className="text-muted" />}
      </span>
      <span>{runtimeName(session.runtime)}</span>
      <span className="max-lg:hidden" title={addressOf(session.cwd, session.machine)}>
        {withMachine(nameOf(session.root), session.machine)}
      </span>
      {session.tokensUnknown ? (
        <span title="Unknown: this tool has kept no token counts">?</span>
      ) : (
        <span>{tokens > 0 ? formatTokens(tokens) : "–"}</span>
      )}
      <span title={costNote(session.usage)}>{formatSpent(session.usage)}</span>
      <span>{formatWhen(session.updatedAt)}</span>
    </button>
  );
});
