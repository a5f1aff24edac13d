import { CircleCheck, CircleHelp, CircleX, Info, TriangleAlert, type LucideIcon } from "lucide-react";
import type { Check, CheckStatus } from "../../api/types";
import { Fix } from "../../components/Fix";

const looks: Record<CheckStatus, [LucideIcon, string, string]> = {
  ok: [CircleCheck, "text-good", "Fine"],
  info: [Info, "text-muted", "Note"],
  unknown: [CircleHelp, "text-muted", "Unknown"],
  warn: [TriangleAlert, "text-warn", "Warning"],
  fail: [CircleX, "text-bad", "Failed"],
};

export function Checks({ checks }: { checks: Check[] }) {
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
            </div>
          </li>
        );
      })}
    </ul>
  );
}
