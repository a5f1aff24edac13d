import type { Overview, Spend } from "../../api/types";
import { formatSpent, formatTokens, tokensOf } from "../../format";

const percent = (share: number) => `${Math.round(100 * share).toLocaleString("en")}%`;

/** The share of the input that was read from the cache. */
const cacheShare = (spend: Spend) => spend.cacheReadTokens / (spend.inputTokens + spend.cacheTokens || 1);

function change(now: number | null, before: number | null | undefined) {
  if (now === null || !before) return undefined;
  return `${now < before ? "−" : "+"}${percent(Math.abs(now / before - 1))} on the period before`;
}

export function Totals({ report: { total, previous } }: { report: Overview }) {
  const before = previous?.total;
  const when = (time: string) => new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
  const period = previous && `${when(previous.since)} to ${when(previous.until)}`;
  const counted = (name: string, of: (spend: Spend) => number) => ({
    name,
    value: formatTokens(of(total)),
    exactly: of(total).toLocaleString("en"),
    note: change(of(total), before && of(before)),
  });
  const figures: { name: string; value: string; exactly?: string; note?: string }[] = [
    { name: "Cost", value: formatSpent(total), note: change(total.costUsd, before?.costUsd) },
    counted("Tokens", tokensOf),
    counted("Output", (spend) => spend.outputTokens),
    {
      name: "Input from cache",
      value: percent(cacheShare(total)),
      note: before && tokensOf(before) > 0 ? `${percent(cacheShare(before))} in the period before` : undefined,
    },
  ];
  return (
    <dl className="grid grid-cols-4 divide-x rounded-lg border">
      {figures.map(({ name, value, exactly, note }) => (
        <div key={name} className="px-3 py-2">
          <dt className="truncate text-xs text-muted">{name}</dt>
          <dd className="text-lg font-semibold" title={exactly}>
            {value}
          </dd>
          {note && (
            <dd className="text-xs text-muted">
              <span title={period}>{note}</span>
            </dd>
          )}
        </div>
      ))}
    </dl>
  );
}
