import { useIsFetching, useMutation } from "@tanstack/react-query";
import { RefreshCw, Server } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../../api/bridge";
import { examineAgain, queryClient } from "../../api/queries";
import { Button } from "../../components/Button";
import { CopyButton } from "../../components/CopyButton";
import { Picker } from "../../components/Picker";
import { Screen } from "../../components/Screen";
import { Loading, Unready } from "../../components/states";
import { machineName, useMachine } from "../../shell/machine";
import { navigate, useMemory } from "../../shell/memory";
import { SyncStatus } from "../history/SyncStatus";
import { MachineBar } from "../machines/MachineBar";
import { useMachines } from "../machines/state";
import { Card } from "./Card";
import { healths, isUrgent } from "./health";
import { Installable, Welcome } from "./Installable";
import { Introduction } from "./Introduction";
import { LiveRuns } from "./LiveRuns";
import { LocalModels } from "./LocalModels";
import { Parts } from "./Parts";
import { keyOf, useFindings, useSubjects, type Finding } from "./subjects";

export function DoctorScreen() {
  const machine = useMachine();
  const others = useMachines().map(({ name }) => name);
  const subjects = useSubjects();
  const findings = useFindings() ?? [];
  const again = useMutation({
    mutationFn: () =>
      Promise.all([
        ...findings.map(({ subject: { id, account } }) => examineAgain(id, { account, machine })),
        queryClient.invalidateQueries({ queryKey: ["localServers"] }),
      ]),
  });
  const checking = useIsFetching({ queryKey: ["report"] }) > 0 || again.isPending;
  const reports = findings.flatMap(({ report }) => report ?? []);
  const aside = (
    <>
      <SyncStatus />
      {(others.length > 0 || machine) && (
        <Picker
          label="Machine"
          icon={Server}
          value={machine}
          choices={["", ...others].map((value) => ({ value, label: machineName(value) }))}
          onChange={(machine) => navigate({ screen: "doctor", machine })}
        />
      )}
      <CopyButton label="Copy a report for a bug, without secrets" text={() => call("bugReport", reports)} />
      <Button disabled={checking} onClick={() => void again.mutateAsync()}>
        <RefreshCw className={checking ? "animate-spin" : ""} /> Check again
      </Button>
    </>
  );
  return (
    <Screen title="Doctor" aside={aside}>
      <div className="mx-auto w-full max-w-6xl px-6 pt-6 empty:hidden">
        <MachineBar />
      </div>
      {subjects.data ? <Dashboard findings={findings} /> : <Unready query={subjects} failure="The checks can’t run" />}
    </Screen>
  );
}

function Dashboard({ findings }: { findings: Finding[] }) {
  const agents = findings.filter(({ subject }) => subject.isAgent);
  const urgent = findings
    .filter(({ health }) => isUrgent(health))
    .sort((a, b) => healths.indexOf(a.health) - healths.indexOf(b.health));
  const absent = agents.filter(({ health, subject }) => health === "absent" && !subject.account);
  // An agent gets its card once it is known to be installed.
  const calm = agents.filter(({ health }) => !isUrgent(health) && health !== "absent" && health !== "checking");
  const waiting = agents.some(({ health }) => health === "checking");
  const firstRun = agents.every(({ health }) => health === "absent");
  const isFirstScreen = useMemory(({ route }) => !route);
  const parts = findings.filter(({ subject, health }) => !subject.isAgent && !isUrgent(health));
  const cards = (list: Finding[]) => list.map((finding) => <Card key={keyOf(finding.subject)} finding={finding} />);
  return (
    <div className={`mx-auto w-full space-y-6 p-6 ${firstRun ? "max-w-page" : "max-w-6xl"}`}>
      {firstRun && <Welcome findings={absent} />}
      {isFirstScreen && !firstRun && <Introduction />}
      {urgent.length > 0 && (
        <Group title="Needs attention">
          <div className="grid grid-cols-[repeat(auto-fit,minmax(min(30rem,100%),1fr))] gap-3">{cards(urgent)}</div>
        </Group>
      )}
      <LiveRuns />
      {calm.length > 0 && (
        <Group title="Agents">
          <div className="grid grid-cols-[repeat(auto-fill,minmax(18rem,1fr))] gap-3">{cards(calm)}</div>
        </Group>
      )}
      {waiting && <Loading rows={2} />}
      <LocalModels />
      {!firstRun && absent.length > 0 && (
        <Group title="Not installed">
          <Installable findings={absent} />
        </Group>
      )}
      <Group title="Paddock’s own parts">
        <Parts findings={parts} />
      </Group>
    </div>
  );
}

function Group({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="space-y-2">
      <h2 className="text-xs font-medium text-muted">{title}</h2>
      {children}
    </div>
  );
}
