import { useMutation, useQueries } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { call } from "../../api/bridge";
import { examineAgain, reportQuery } from "../../api/queries";
import { Button } from "../../components/Button";
import { CopyButton } from "../../components/CopyButton";
import { Screen } from "../../components/Screen";
import { useStartup } from "../../shell/startup";
import { Card } from "./Card";
import { healthOf, healths } from "./health";
import { Installable, Welcome } from "./Installable";
import { LiveRuns } from "./LiveRuns";

export function DoctorScreen() {
  const subjects = [
    // An agent that is only what its config names has nothing to check here.
    ...useStartup().runtimes.filter(
      ({ needsConfig, capabilities }) => !needsConfig || !capabilities.permissions || !capabilities.workspace,
    ),
    { id: "paddock", name: "Paddock" },
  ];
  const queries = useQueries({ queries: subjects.map(({ id }) => reportQuery(id)) });
  const cards = subjects
    .map(({ id, name }, index) => {
      const { data: report, error } = queries[index] ?? {};
      return { id, name, report, error, health: error ? "unchecked" : healthOf(report) };
    })
    .sort((a, b) => healths.indexOf(a.health) - healths.indexOf(b.health));
  const reports = queries.flatMap((query) => query.data ?? []);
  const absent = reports.filter((report) => healthOf(report) === "absent");
  const firstRun =
    reports.length === subjects.length && reports.every((report) => !report.inspection || absent.includes(report));
  const again = useMutation({ mutationFn: () => Promise.all(subjects.map(({ id }) => examineAgain(id))) });
  const checking = again.isPending || queries.some((query) => query.isFetching);

  const aside = (
    <>
      <CopyButton label="Copy a report for a bug, without secrets" text={() => call("bugReport", reports)} />
      <Button disabled={checking} onClick={() => void again.mutateAsync()}>
        <RefreshCw className={checking ? "animate-spin" : ""} /> Check again
      </Button>
    </>
  );
  return (
    <Screen title="Doctor" aside={aside}>
      <div className="mx-auto w-full max-w-page space-y-6 p-6">
        <LiveRuns />
        {firstRun && <Welcome reports={absent.filter((report) => report.inspection)} />}
        <div className="space-y-2">
          {cards.map((card) => card.health !== "absent" && <Card key={card.id} {...card} />)}
        </div>
        {!firstRun && absent.length > 0 && (
          <section className="space-y-2">
            <h2 className="text-xs font-medium text-muted">Not installed</h2>
            <Installable reports={absent} />
          </section>
        )}
      </div>
    </Screen>
  );
}
