import type { Quota, QuotaUse } from "../../api/types";
import { ageOf, limitName, roughly, wholePercent, windowsOf } from "./quota";

/** A bar for each of a subscription's limits, with its reset time, and how old the figures are. */
export function QuotaBars({ quota, now }: { quota: Quota; now: number }) {
  // The oldest figure that is shown dates them all.
  const ages = quota.windows.filter((use) => use.usedPercent !== null).map((use) => use.seenAt);
  const [seenAt = quota.seenAt] = ages.sort((a, b) => Date.parse(a) - Date.parse(b));
  return (
    <div className="space-y-2.5 tabular-nums">
      {windowsOf(quota).map((use) => (
        <Bar key={use.minutes} use={use} now={now} />
      ))}
      <p className="text-xs text-muted">Reported {ageOf(seenAt, now)}</p>
    </div>
  );
}

function Bar({ use, now }: { use: QuotaUse; now: number }) {
  const name = `${limitName(use.minutes)} limit`;
  const percent = use.usedPercent === null ? undefined : wholePercent(use.usedPercent);
  return (
    <div>
      <p className="flex items-baseline gap-2 whitespace-nowrap">
        <span className="first-letter:uppercase">{name}</span>
        <span className="min-w-0 flex-1 truncate text-xs text-muted">
          {use.resetsAt && <Reset at={use.resetsAt} now={now} />}
        </span>
        <span className={percent === undefined ? "text-muted" : "font-medium"}>
          {percent === undefined ? "Unknown" : `${percent}%`}
        </span>
      </p>
      <div className="mt-1 h-1.5 overflow-hidden rounded-full bg-selected">
        {percent !== undefined && (
          <div
            role="meter"
            aria-label={name}
            aria-valuenow={percent}
            aria-valuemin={0}
            aria-valuemax={100}
            className={`h-full rounded-full ${colourOf(use)}`}
            style={{ width: `${percent}%` }}
          />
        )}
      </div>
    </div>
  );
}

function Reset({ at, now }: { at: string; now: number }) {
  const time = new Date(at).toLocaleString("en", { weekday: "short", hour: "numeric", minute: "2-digit" });
  return (
    <time dateTime={at} title={time}>
      resets in {roughly(Date.parse(at) - now)} ({time})
    </time>
  );
}

function colourOf({ usedPercent, nearLimit }: QuotaUse) {
  if (usedPercent === 100) return "bg-bad";
  return nearLimit ? "bg-warn" : "bg-accent";
}
