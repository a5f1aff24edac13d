import { useQueries, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { call } from "../../api/bridge";
import { reportQuery } from "../../api/queries";
import type { Report, Subject } from "../../api/types";
import { useMachine } from "../../shell/machine";
import { remember, useMemory } from "../../shell/memory";
import { useStartup } from "../../shell/startup";
import type { Who } from "./fixes/open";
import { healthOf, type Health } from "./health";

export function useSubjects() {
  const machine = useMachine();
  return useQuery({ queryKey: ["saved", "subjects", machine], queryFn: () => call("subjects", null, machine) });
}

export const useSubject = ({ id, account }: Who) =>
  useSubjects().data?.find((subject) => subject.id === id && subject.account === account);

/** Names a machine's last reports in the window's memory. */
export const reportsKey = (machine: string) => (machine ? (`doctor.reports@${machine}` as const) : "doctor.reports");

export const keyOf = ({ id, account }: Who) => `${id}/${account}`;

export const titleOf = ({ name, account }: Subject) => (account ? `${name} · ${account}` : name);

/** What the dashboard knows of one subject. */
export interface Finding {
  subject: Subject;
  report?: Report;
  health: Health;
  /** The report is from an earlier visit, and a new one is on its way. */
  stale: boolean;
  error: Error | null;
}

/** Gives the last reports at once, and each new one as it comes. */
export function useFindings(): Finding[] | undefined {
  const { runtimes } = useStartup();
  const machine = useMachine();
  const kept = reportsKey(machine);
  const isConfigOnly = (id: string) => {
    const runtime = runtimes.find((runtime) => runtime.id === id);
    return runtime?.needsConfig && runtime.capabilities.permissions && runtime.capabilities.workspace;
  };
  // An agent that is only what its config names has nothing to check here.
  const subjects = useSubjects().data?.filter(({ id }) => !isConfigOnly(id));
  const queries = useQueries({
    queries: (subjects ?? []).map(({ id, account }) => reportQuery(id, "", account, machine)),
  });
  const last = useMemory((memory) => memory[kept]);
  const findings = subjects?.map((subject, index): Finding => {
    const { data, error = null } = queries[index] ?? {};
    const report = error ? undefined : (data ?? last?.[keyOf(subject)]);
    return { subject, report, error, stale: !data && !error, health: error ? "unchecked" : healthOf(report) };
  });

  const complete = findings?.every(({ stale }) => !stale) ? findings : undefined;
  const summary = complete && JSON.stringify(complete.map(({ subject, report }) => [keyOf(subject), brief(report)]));
  useEffect(() => {
    if (summary) remember(kept, Object.fromEntries(JSON.parse(summary) as [string, Report][]));
  }, [kept, summary]);
  return findings;
}

/** Leaves out the long lists, which no card shows, and the time, which would cause a write at each visit. */
function brief(report: Report | undefined): Report | undefined {
  if (!report?.inspection) return report && { ...report, checkedAt: "" };
  const unknown = { status: "unknown" as const, items: [] };
  const lists = { models: unknown, mcp: unknown, skills: unknown, plugins: unknown };
  return { ...report, checkedAt: "", inspection: { ...report.inspection, ...lists } };
}
