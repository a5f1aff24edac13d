import { useState } from "react";
import { call } from "../../../api/bridge";
import { examineAgain, refreshSaved } from "../../../api/queries";
import type { Check, FixAction, Report } from "../../../api/types";
import { Button } from "../../../components/Button";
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

export const labelOf = ({ action, name }: Check) =>
  name === "Default model" ? "Use the agent’s own model" : action && labels[action];

/** Opens the fix's dialog, or makes a fix that needs no question. */
export async function fix({ action, target = "" }: Check, { id, account = "" }: Report) {
  switch (action) {
    case "install":
    case "update":
      openFix({ kind: "install", id, account });
      return;
    case "sign-in":
      openFix({ kind: action, id, account });
      return;
    case "set-key":
      openFix({ kind: action, name: target });
      return;
    case "move-keys":
    case "repair":
      openFix({ kind: action });
      return;
    case "pin":
      await call("pin", { runtime: id, path: target });
      break;
    case "unset":
      await call("changeSetting", { name: target, value: "" });
      break;
    case "unlink":
      await call("linkKey", { name: target, runtime: id, linked: false });
      break;
    case "sync":
      await call("syncAgain", null);
      break;
    default:
      await examineAgain(id, { account });
  }
  refreshSaved();
}

export function FixButton({ check, report }: { check: Check; report: Report }) {
  const [busy, setBusy] = useState(false);
  if (!check.action) return null;
  const run = () => {
    setBusy(true);
    void fix(check, report).finally(() => setBusy(false));
  };
  return (
    <Button look={check.status === "fail" ? "primary" : "plain"} disabled={busy} onClick={run}>
      {labelOf(check)}
    </Button>
  );
}
