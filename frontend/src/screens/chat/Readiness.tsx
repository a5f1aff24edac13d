import { useQuery } from "@tanstack/react-query";
import { reportQuery } from "../../api/queries";
import type { CheckStatus, RuntimeInfo } from "../../api/types";
import { useMachine } from "../../shell/machine";
import { navigate } from "../../shell/memory";
import { fix, isFixable, labelOf } from "../doctor/fixes/FixButton";

const colours: Partial<Record<CheckStatus, string>> = { fail: "text-bad", warn: "text-warn" };

interface Props {
  runtime: RuntimeInfo;
  agent?: string;
  account?: string;
  /** It is shown in place of who pays. */
  warning?: string;
}

/** Says who pays for the next run, or why it won't work. */
export function Readiness({ runtime, agent, account, warning }: Props) {
  const machine = useMachine();
  const report = useQuery(reportQuery(runtime.id, agent, account, machine)).data;
  const checks = report?.checks ?? [];
  const failed = checks.find(({ status }) => status === "fail");
  const check = failed ?? checks.find(({ name }) => name === "Authentication");
  const colour = check && colours[check.status];
  const text = check?.status === "unknown" ? "Who pays is unknown" : check?.detail;
  if (warning && !failed) {
    return (
      <p role="status" title={warning} className="truncate text-xs text-warn">
        {warning}
      </p>
    );
  }
  const fixable = check && isFixable(check, machine);
  const act = () => {
    if (fixable && report) void fix(check, report, machine);
    else navigate(check?.fix.startsWith("paddock keys") ? { screen: "keys" } : { screen: "doctor", machine });
  };
  return (
    <p className={`flex h-4.5 shrink-0 gap-1.5 text-xs ${colour ?? "text-muted"}`}>
      <span className="truncate">
        {runtime.capabilities.modelSelection || colour ? text : "Runs with your permissions"}
      </span>
      {colour && (
        <button type="button" className="shrink-0 underline" onClick={act}>
          {fixable ? labelOf(check) : "See how to fix it"}
        </button>
      )}
    </p>
  );
}
