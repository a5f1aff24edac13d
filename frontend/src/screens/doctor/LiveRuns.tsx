import { useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import { refreshSessions } from "../../api/queries";
import type { LiveRun } from "../../api/types";
import { Button } from "../../components/Button";
import { folderName } from "../../format";
import { useMachine } from "../../shell/machine";
import { navigate } from "../../shell/memory";
import { useRuntimeName } from "../../shell/startup";
import { useChats } from "../chat/chats";

export function LiveRuns() {
  const machine = useMachine();
  const anyRunning = useChats(({ states }) => Object.values(states).some(({ state }) => state.running));
  const runs = useQuery({
    queryKey: ["liveRuns", machine],
    queryFn: () => call("liveRuns", null, machine),
    // Only a run that another program makes with the library starts without an update.
    refetchInterval: (query) => (anyRunning || query.state.data?.length ? 1500 : 60_000),
  });
  if (!runs.data?.length) return null;
  return (
    <section aria-label="Live runs" className="space-y-2">
      <h2 className="text-xs font-medium text-muted">Live runs</h2>
      <ul className="divide-y rounded-xl border bg-raised shadow-soft">
        {runs.data.map((run) => (
          <Row key={run.runId} run={run} />
        ))}
      </ul>
    </section>
  );
}

function note(run: LiveRun) {
  if (run.waitsFor === "answer") return " · waits for an answer";
  if (run.waitsFor === "limit") return " · waits for its usage limit to reset";
  return run.status === "running" ? "" : " · background jobs";
}

function Row({ run }: { run: LiveRun }) {
  const machine = useMachine();
  const runtimeName = useRuntimeName();
  const processes = run.processes.map(({ name, pid }) => `${name} (${pid})`).join(", ");
  return (
    <li className="flex items-center gap-4 py-2 pr-2 pl-4">
      <button
        type="button"
        className="min-w-0 flex-1 text-left"
        onClick={() => navigate({ screen: "chat", sessionId: run.sessionId })}
      >
        <span className="block truncate font-medium">
          {run.title}
          <span className="font-normal text-muted">{note(run)}</span>
        </span>
        <span className="block truncate text-xs text-muted" title={processes}>
          {runtimeName(run.runtime)} in {folderName(run.cwd)} <span className="font-mono">{processes}</span>
        </span>
      </button>
      <span className="text-xs whitespace-nowrap text-muted tabular-nums">
        {Math.round(run.cpuPercent)}% CPU · {Math.round(run.memoryBytes / 2 ** 20)} MiB
      </span>
      <Button onClick={() => void call("stopRun", run.runId, machine).finally(refreshSessions)}>Stop</Button>
    </li>
  );
}
