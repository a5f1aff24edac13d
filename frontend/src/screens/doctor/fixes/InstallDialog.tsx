import { useQuery } from "@tanstack/react-query";
import { call } from "../../../api/bridge";
import type { Report, Subject } from "../../../api/types";
import { Button } from "../../../components/Button";
import { Dialog } from "../../../components/Dialog";
import { Spinner } from "../../../components/states";
import { useMachine, withMachine } from "../../../shell/machine";
import { Checks } from "../Checks";
import { needsAttention } from "../health";
import { closeFix, openFix } from "./open";
import { Command, Output, Problem, Success } from "./Output";
import { useTask } from "./useTask";

export function InstallDialog({ subject }: { subject: Subject }) {
  const { id, name, account } = subject;
  const machine = useMachine();
  const plan = useQuery({
    queryKey: ["installPlan", id, machine],
    queryFn: () => call("planInstall", id, machine),
    staleTime: Infinity,
    gcTime: 0,
  });
  const { command = "", notes = [], from = "" } = plan.data ?? {};
  const task = useTask((task) => call("install", { task, id, command }, machine));
  const verb = from ? "Update" : "Install";
  const failed = !!(task.error ?? plan.error);

  let actions = (
    <>
      <Button onClick={closeFix}>{failed ? "Close" : "Cancel"}</Button>
      <Button look="primary" disabled={!plan.data} onClick={task.start}>
        {task.error ? "Try again" : verb}
      </Button>
    </>
  );
  if (task.running) {
    actions = (
      <Button disabled={task.cancelled} onClick={task.cancel}>
        <Spinner label="Installing" /> {task.cancelled ? "Stopping…" : "Stop"}
      </Button>
    );
  } else if (task.result) {
    const signsIn = task.result.checks.some(({ action }) => action === "sign-in");
    actions = (
      <Button
        look="primary"
        autoFocus
        onClick={signsIn ? () => openFix({ kind: "sign-in", id, account }, machine) : closeFix}
      >
        {signsIn ? "Continue to sign in" : "Done"}
      </Button>
    );
  }
  const description = from
    ? `Paddock runs this command. If it fails or you stop it, version ${from} stays as it is.`
    : "Paddock runs this command, with your permissions and no administrator’s.";
  return (
    <Dialog
      wide
      title={withMachine(`${verb} ${name}`, machine)}
      description={plan.error ? "Something is missing." : description}
      actions={actions}
      onDismiss={() => !task.running && closeFix()}
    >
      {plan.isPending && <Spinner label="Looking for a package manager" />}
      {command && <Command text={command} />}
      {notes.map((note) => (
        <p key={note} className="text-xs text-muted wrap-anywhere">
          {note}
        </p>
      ))}
      <Output lines={task.lines} />
      <Problem error={task.error ?? plan.error} />
      {task.cancelled && !task.running && !task.result && <p role="status">It was stopped.</p>}
      {task.result && <Installed report={task.result} />}
    </Dialog>
  );
}

function Installed({ report }: { report: Report }) {
  const left = report.checks.filter((check) => needsAttention(check) && check.action !== "sign-in");
  return (
    <>
      <Success>
        Paddock now uses {report.name} {report.version}.
      </Success>
      {left.length > 0 && <Checks checks={left} report={report} />}
    </>
  );
}
