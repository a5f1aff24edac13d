import type { UseQueryResult } from "@tanstack/react-query";
import { ChevronRight, Terminal } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import type { Session } from "../../api/types";
import { Loading } from "../../components/states";
import { formatCount } from "../../format";
import { projectNames } from "../../screens/history/projectNames";
import { addressOf, withMachine } from "../machine";
import { rowLook } from "./Link";
import { Project } from "./Project";
import { LiveRow } from "./rows";
import type { Work } from "./work";

/** Returns the time, and renders again each minute. */
function useNow() {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 60_000);
    return () => clearInterval(timer);
  }, []);
  return now;
}

/** What needs the user has its own place above the rest, so that it never scrolls out of sight. */
export function WorkList({ query, work }: { query: UseQueryResult<Session[]>; work: Work }) {
  const now = useNow();
  const byMachine = new Map<string, Set<string>>();
  for (const { root, machine } of query.data ?? [])
    byMachine.set(machine, (byMachine.get(machine) ?? new Set<string>()).add(root));
  const namers = new Map([...byMachine].map(([machine, roots]) => [machine, projectNames([...roots])]));
  const nameOf = ({ root, machine }: Pick<Session, "root" | "machine">) =>
    withMachine(namers.get(machine)?.(root) || "No folder", machine);
  const rowsOf = (sessions: Session[]) => (
    <ul className="space-y-px">
      {sessions.map((session) => (
        <LiveRow key={session.id} session={session} project={nameOf(session)} />
      ))}
    </ul>
  );
  const isEmpty = work.waiting.length === 0 && work.running.length === 0 && work.projects.length === 0;
  return (
    <>
      {work.waiting.length > 0 && (
        <section aria-label="Needs you" className="flex max-h-[45%] shrink-0 flex-col px-2 pb-2">
          <Heading count={work.waiting.length} className="text-warn" hint="Ctrl+J">
            Needs you
          </Heading>
          <div className="overflow-y-auto">{rowsOf(work.waiting)}</div>
        </section>
      )}
      <div className="min-h-0 flex-1 space-y-2 overflow-y-auto px-2 pb-2">
        {query.isPending && <Loading rows={3} />}
        {query.isError && <p className="px-2 py-1 text-muted">Sessions can’t be read.</p>}
        {query.isSuccess && isEmpty && (
          <p className="px-2 py-1 text-muted">
            No chats yet. <span className="block text-xs">Those that you start will be listed here.</span>
          </p>
        )}
        {work.running.length > 0 && (
          <section aria-label="Running">
            <Heading count={work.running.length} className="text-muted">
              Running
            </Heading>
            {rowsOf(work.running)}
          </section>
        )}
        {work.projects.map((group) => (
          <Project key={addressOf(group.root, group.machine)} group={group} name={nameOf(group)} now={now} />
        ))}
      </div>
      {work.scripted.length > 0 && <Scripted count={work.scripted.length}>{rowsOf(work.scripted)}</Scripted>}
    </>
  );
}

/** The runs of scripts and comparisons come and go quickly, so they are last, where they move no other row. */
function Scripted({ count, children }: { count: number; children: ReactNode }) {
  const [unfolded, setUnfolded] = useState(false);
  return (
    <section aria-label="Script and comparison runs" className="flex max-h-[30%] shrink-0 flex-col border-t px-2 py-1">
      <button
        type="button"
        aria-expanded={unfolded}
        className={`${rowLook} text-xs text-muted`}
        onClick={() => setUnfolded(!unfolded)}
      >
        <Terminal /> {formatCount(count, "script or comparison run")}
        <ChevronRight className={`size-3! ${unfolded ? "rotate-90" : ""}`} />
      </button>
      {unfolded && <div className="overflow-y-auto">{children}</div>}
    </section>
  );
}

interface HeadingProps {
  count: number;
  className: string;
  hint?: string;
  children: ReactNode;
}

function Heading({ count, className, hint, children }: HeadingProps) {
  return (
    <h2 className={`flex h-7 shrink-0 items-center gap-1.5 px-2 text-xs font-medium ${className}`}>
      {children} <span className="font-normal tabular-nums">{count}</span>
      {hint && <kbd className="ml-auto font-sans font-normal text-muted">{hint}</kbd>}
    </h2>
  );
}
