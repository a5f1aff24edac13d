import { History } from "lucide-react";
import { useState } from "react";
import { useSessions } from "../../api/queries";
import type { Session } from "../../api/types";
import { Button } from "../../components/Button";
import { Screen } from "../../components/Screen";
import { Empty, Failed, Loading } from "../../components/states";
import { folderName, formatCost, formatTokens, formatWhen } from "../../format";
import { navigate } from "../../shell/memory";
import { useRuntimeName } from "../../shell/startup";
import { SessionStatus } from "../chat/SessionStatus";

const page = 100;

export function HistoryScreen() {
  return (
    <Screen title="History">
      <Sessions />
    </Screen>
  );
}

function Sessions() {
  const [limit, setLimit] = useState(page);
  const sessions = useSessions(limit);
  if (sessions.isPending) return <Loading rows={6} />;
  if (sessions.isError) {
    return <Failed title="The history can’t be read" error={sessions.error} retry={() => void sessions.refetch()} />;
  }
  if (sessions.data.length === 0) {
    return (
      <Empty icon={History} title="No sessions yet">
        Every run is kept here, whether you start it in this window or from the command.
        <Button look="primary" onClick={() => navigate({ screen: "chat" })}>
          Start a chat
        </Button>
      </Empty>
    );
  }
  return (
    <div>
      <table className="w-full table-fixed [&_:is(th,td)]:truncate [&_:is(th,td)]:px-2 [&_:is(th,td)]:first:pl-4 [&_:is(th,td)]:last:pr-4">
        <thead className="sticky top-0 z-1 bg-canvas text-left text-xs text-muted">
          <tr className="h-8 border-b *:font-medium">
            <th>Session</th>
            <th className="w-28">Runtime</th>
            <th className="w-32 max-lg:hidden">Folder</th>
            <th className="w-18 text-right">Tokens</th>
            <th className="w-22 text-right">Cost</th>
            <th className="w-28 text-right">Updated</th>
          </tr>
        </thead>
        <tbody>
          {sessions.data.map((session) => (
            <Row key={session.id} session={session} />
          ))}
        </tbody>
      </table>
      {sessions.data.length === limit && (
        <Button className="m-4" onClick={() => setLimit(limit + page)}>
          Show older sessions
        </Button>
      )}
    </div>
  );
}

function Row({ session }: { session: Session }) {
  const runtimeName = useRuntimeName();
  const { inputTokens, cacheTokens, outputTokens, costUsd, costSource } = session.usage;
  const tokens = inputTokens + cacheTokens + outputTokens;
  return (
    <tr
      className="h-9 border-b text-muted tabular-nums hover:bg-hover"
      onClick={() => navigate({ screen: "chat", sessionId: session.id })}
    >
      <td>
        <button type="button" className="flex max-w-full items-center gap-2 text-ink">
          <span className="truncate">{session.title || "Untitled"}</span>
          <SessionStatus session={session} />
        </button>
      </td>
      <td>{runtimeName(session.runtime)}</td>
      <td className="max-lg:hidden" title={session.cwd}>
        {folderName(session.cwd)}
      </td>
      <td className="text-right">{tokens > 0 ? formatTokens(tokens) : "–"}</td>
      <td className="text-right">{costUsd === null ? "–" : formatCost(costUsd, costSource === "estimated")}</td>
      <td className="text-right">{formatWhen(session.updatedAt)}</td>
    </tr>
  );
}
