import type { BlamedFile } from "../../api/types";
import { formatCount, formatWhen } from "../../format";
import { useMachine } from "../../shell/machine";
import { navigate } from "../../shell/memory";
import { useRuntimeName } from "../../shell/startup";

/** The sessions that changed a file, whether or not their lines are still in it. */
export function FileSessions({ path, file, current }: { path: string; file: BlamedFile; current?: string }) {
  const machine = useMachine();
  const runtimeName = useRuntimeName();
  const { sessions, sessionCount, stretches } = file;
  const open = (sessionId: string) => {
    const first = stretches.find((stretch) => stretch.sessionId === sessionId);
    navigate({
      screen: "history",
      sessionId,
      messageId: first?.messageId,
      back: { screen: "history", file: path, machine },
    });
  };
  return (
    <aside aria-label="Sessions that changed it" className="flex w-56 shrink-0 flex-col border-l max-lg:w-44">
      <h2 className="px-4 pt-3 pb-1 text-xs font-medium text-muted">
        {sessionCount === 0 ? "No session has changed it" : `Changed in ${formatCount(sessionCount, "session")}`}
      </h2>
      <div className="min-h-0 flex-1 overflow-y-auto px-2 pb-2">
        {sessions.map(({ id, title, runtime, updatedAt }) => (
          <button
            key={id}
            type="button"
            aria-current={id === current || undefined}
            className="block w-full rounded-md px-2 py-1 text-left *:block *:truncate hover:bg-hover aria-[current]:bg-selected"
            onClick={() => open(id)}
          >
            <span>{title || "Untitled"}</span>
            <span className="text-xs text-muted">
              {runtimeName(runtime)} · {formatWhen(updatedAt)}
            </span>
          </button>
        ))}
        {sessionCount > sessions.length && <p className="px-2 py-1 text-xs text-muted">These are the latest.</p>}
      </div>
    </aside>
  );
}
