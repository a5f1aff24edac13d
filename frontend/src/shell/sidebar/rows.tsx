import { Archive, Clock } from "lucide-react";
import { memo } from "react";
import type { PermissionRequest, Session } from "../../api/types";
import { RowButton } from "../../components/Button";
import { formatAge, visible } from "../../format";
import { useChatState } from "../../screens/chat/chats";
import { SessionStatus } from "../../screens/chat/SessionStatus";
import { isOutOfReach, useMachineInfo } from "../../screens/machines/state";
import { useRuntimeName } from "../startup";
import { setArchived } from "./archive";
import { Link } from "./Link";
import { routeOf } from "./useWork";

function summaryOf(request: PermissionRequest) {
  if (request.plan) return "Review the plan";
  if (request.questions?.length) return "Has a question";
  const subject = request.command ?? request.summary;
  return visible((subject ? `${request.toolName}: ${subject}` : request.toolName).slice(0, 200));
}

/** A session that is running, or waiting for an answer. */
export function LiveRow({ session, project }: { session: Session; project: string }) {
  const runtimeName = useRuntimeName();
  const { pending, limit } = useChatState(session.id);
  const [request] = pending;
  const activity = limit?.waiting ? "Waiting for the usage limit" : (session.agent ?? runtimeName(session.runtime));
  const machine = useMachineInfo(session.machine);
  let detail = request ? summaryOf(request) : activity;
  if (machine && isOutOfReach(machine)) detail = "Out of reach";
  return (
    <li>
      <Link to={{ screen: "chat", sessionId: session.id }} title={session.title} className="items-start! py-1.5!">
        <span className="flex h-5 w-3.5 shrink-0 items-center">
          {limit?.waiting ? <Clock className="text-muted" /> : <SessionStatus session={session} />}
        </span>
        <span className="min-w-0 flex-1">
          <span className={`block truncate ${request ? "font-medium" : ""}`}>{session.title || "Untitled"}</span>
          <span className="block truncate text-xs text-muted">
            {project} · {detail}
          </span>
        </span>
      </Link>
    </li>
  );
}

/** A session at rest. The button that archives it takes the place of its age. */
export const RecentRow = memo(function RecentRow({ session, now }: { session: Session; now: number }) {
  const runtimeName = useRuntimeName();
  const title = session.title || "Untitled";
  const failed = session.status !== undefined && !["", "completed", "cancelled"].includes(session.status);
  return (
    <li className="group relative">
      <Link to={routeOf(session)} title={`${title}\n${session.agent ?? runtimeName(session.runtime)}`}>
        <span className="flex w-3.5 shrink-0 justify-center">
          <SessionStatus session={session} />
          {session.unread && !failed && (
            <span role="img" aria-label="Unread" className="size-1.5 rounded-full bg-accent" />
          )}
        </span>
        <span className={`min-w-0 flex-1 truncate ${session.unread ? "font-medium" : "text-ink/80"}`}>{title}</span>
        <time
          dateTime={session.updatedAt}
          className="min-w-5 text-right text-xs text-muted tabular-nums group-hover:invisible group-has-focus-visible:invisible"
        >
          {formatAge(session.updatedAt, now)}
        </time>
      </Link>
      <RowButton
        label="Archive"
        className="absolute top-0 right-0 opacity-0 group-hover:opacity-100 group-has-focus-visible:opacity-100"
        onClick={() => void setArchived(session, true)}
      >
        <Archive />
      </RowButton>
    </li>
  );
});
