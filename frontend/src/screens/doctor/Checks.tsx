import { CircleCheck, CircleHelp, CircleX, Info, TriangleAlert, type LucideIcon } from "lucide-react";
import type { Check, CheckStatus, Report } from "../../api/types";
import { Fix } from "../../components/Fix";
import { useMachine } from "../../shell/machine";
import { FixButton, isFixable } from "./fixes/FixButton";

const looks: Record<CheckStatus, [LucideIcon, string, string]> = {
  ok: [CircleCheck, "text-good", "Fine"],
  info: [Info, "text-muted", "Note"],
  unknown: [CircleHelp, "text-muted", "Unknown"],
  warn: [TriangleAlert, "text-warn", "Warning"],
  fail: [CircleX, "text-bad", "Failed"],
};

/** With their report, those that Paddock can fix get a button. */
export function Checks({ checks, report }: { checks: Check[]; report?: Report }) {
  return (
    <ul className="space-y-1.5">
      {checks.map((check, index) => {
        const [Icon, colour, label] = looks[check.status];
        return (
          <li key={index} className="flex gap-2">
            <Icon role="img" aria-label={label} className={`mt-0.75 ${colour}`} />
            <span className="w-28 shrink-0">{check.name}</span>
            <div className="min-w-0 flex-1 space-y-1.5">
              <p className="whitespace-pre-wrap text-muted wrap-anywhere">{check.detail}</p>
              {check.fix && <Fix text={check.fix} />}
              {report && <FixButton check={check} report={report} />}
            </div>
          </li>
        );
      })}
    </ul>
  );
}

/** What a card asks of the user. A button takes the place of advice that says no more than it does. */
export function Problems({ checks, report }: { checks: Check[]; report: Report }) {
  const machine = useMachine();
  return (
    <ul className="space-y-3">
      {checks.map((check, index) => {
        const [Icon, colour, label] = looks[check.status];
        const advises =
          !isFixable(check, machine) || check.reason === "auth-rejected" || check.reason === "auth-retired";
        return (
          <li key={index} className="space-y-2">
            <div className="flex flex-wrap items-start gap-2">
              <Icon role="img" aria-label={label} className={`mt-1.75 ${colour}`} />
              <p className="min-w-48 flex-1 pt-1 whitespace-pre-wrap wrap-anywhere">
                <span className="font-medium">{check.name}: </span>
                {check.detail}
              </p>
              <FixButton check={check} report={report} />
            </div>
            {advises && check.fix && <Fix text={check.fix} />}
          </li>
        );
      })}
    </ul>
  );
}
