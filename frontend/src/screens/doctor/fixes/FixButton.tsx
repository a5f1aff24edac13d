import { useState } from "react";
import { call } from "../../../api/bridge";
import { examineAgain, refreshSaved } from "../../../api/queries";
import type { Check, FixAction, Report } from "../../../api/types";
import { Button } from "../../../components/Button";
import { useMachine } from "../../../shell/machine";
import { useMachineDialog } from "../../machines/useMachineDialog";
import { openFix } from "./open";

const labels: Record<FixAction, string> = {
  install: "Install",
  update: "Update",
  "sign-in": "Sign in",
  pin: "Keep to the newest one",
  unset: "Unpin",
  "set-key": "Store the key",
  unlink: "Use the subscription",
  "move-keys": "Move to the keyring",
  repair: "Repair",
  sync: "Sync now",
  recheck: "Check again",
};

/** These change this computer's keys or database, so another machine's report can't ask for them. */
const onlyHere: FixAction[] = ["set-key", "unlink", "move-keys", "repair", "sync"];

export const isFixable = ({ action }: Check, machine: string) => !!action && !(machine && onlyHere.includes(action));

export const labelOf = ({ action, name }: Check) =>
  name === "Default model" ? "Use the agent’s own model" : action && labels[action];

/** Opens the fix's dialog, or makes a fix that needs no question. */
export async function fix({ action, target = "" }: Check, { id, account = "" }: Report, machine: string) {
  switch (action) {
    case "install":
    case "update":
      openFix({ kind: "install", id, account }, machine);
      return;
    case "sign-in":
      openFix({ kind: action, id, account }, machine);
      return;
    case "set-key":
      openFix({ kind: action, name: target }, machine);
      return;
    case "move-keys":
    case "repair":
      openFix({ kind: action }, machine);
      return;
    case "pin":
      await call("pin", { runtime: id, path: target }, machine);
      break;
    case "unset":
      await call("changeSetting", { name: target, value: "" }, machine);
      break;
    case "unlink":
      await call("linkKey", { name: target, runtime: id, linked: false }, machine);
      break;
    case "sync":
      await call("syncAgain", null, machine);
      break;
    default:
      await examineAgain(id, { account, machine });
  }
  refreshSaved();
}

export function FixButton({ check, report }: { check: Check; report: Report }) {
  const machine = useMachine();
  const [busy, setBusy] = useState(false);
  const { open, dialog } = useMachineDialog();
  if (!isFixable(check, machine)) return null;
  const run = () => {
    setBusy(true);
    void fix(check, report, machine).finally(() => setBusy(false));
  };
  return (
    <>
      {check.reason === "wsl-only" && !machine && (
        <Button onClick={() => open({ kind: "add", wsl: check.target })}>Use the one in WSL…</Button>
      )}
      <Button look={check.status === "fail" ? "primary" : "plain"} disabled={busy} onClick={run}>
        {labelOf(check)}
      </Button>
      {dialog}
    </>
  );
}
