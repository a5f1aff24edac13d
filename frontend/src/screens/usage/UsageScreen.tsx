import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";
import { call } from "../../api/bridge";
import type { Scope, Spend, Overview } from "../../api/types";
import { Button } from "../../components/Button";
import { Screen } from "../../components/Screen";
import { Empty, Unready } from "../../components/states";
import { formatSpent, formatTokens, tokensOf } from "../../format";
import { useRuntimeName } from "../../shell/startup";
import { Filters } from "../history/Filters";
import { SyncStatus } from "../history/SyncStatus";
import { useSessionFolders } from "../history/useSessionFolders";
import { Chart, type Series } from "./Chart";
import { dayName, daysOf } from "./days";
import { PricesDialog } from "./PricesDialog";
import { Quotas } from "./Quotas";
import { Shares } from "./Shares";
import { TopSessionsDialog, type Slice } from "./TopSessionsDialog";
import { UnknownTokens } from "./UnknownTokens";
import { useCurrentPrices } from "./useCurrentPrices";

const tokens: Series[] = [
  { name: "Output", colour: "bg-code-number", of: (row) => row.outputTokens },
  { name: "Input", colour: "bg-code-name", of: (row) => row.inputTokens },
  { name: "Cache write", colour: "bg-code-keyword", of: (row) => row.cacheWriteTokens },
  { name: "Cache read", colour: "bg-line-strong", of: (row) => row.cacheReadTokens },
];

const cost: Series[] = [{ name: "US dollars", colour: "bg-accent", of: (row) => row.costUsd ?? 0 }];

/** It outlasts a visit to a session. */
const useScope = create<Scope>(() => ({ since: "last 30 days", until: "last 30 days" }));

export function UsageScreen() {
  const scope = useScope();
  const usage = useQuery({
    queryKey: ["usage", scope],
    queryFn: () => call("usage", scope),
    placeholderData: keepPreviousData,
  });
  useCurrentPrices();
  const [pricing, setPricing] = useState(false);
  const aside = (
    <>
      <SyncStatus />
      <div className="flex min-w-0">
        <Filters scope={scope} onChange={(scope) => useScope.setState(scope)} />
      </div>
      <Button onClick={() => setPricing(true)}>Prices</Button>
    </>
  );
  return (
    <Screen title="Usage" aside={aside}>
      <Quotas runtime={scope.runtime} />
      <UnknownTokens counts={usage.data?.unknown} />
      {usage.isSuccess ? (
        <Report scope={scope} report={usage.data} onPrices={() => setPricing(true)} />
      ) : (
        <Unready query={usage} failure="Usage can’t be read" rows={6} />
      )}
      {pricing && <PricesDialog unpriced={unpricedModels(usage.data)} onClose={() => setPricing(false)} />}
    </Screen>
  );
}

const unpricedModels = (report?: Overview) =>
  (report?.model ?? []).filter((row) => row.key && row.unpricedTokens > 0).map((row) => row.key);

function Report({ scope, report, onPrices }: { scope: Scope; report: Overview; onPrices: () => void }) {
  const projectName = useSessionFolders().nameOf;
  const runtimeName = useRuntimeName();
  const [slice, setSlice] = useState<Slice>();
  if (report.day.length === 0) {
    return (
      <Empty icon={ChartColumn} title="No usage in this time">
        Tokens and cost are added up from every session in History.
      </Empty>
    );
  }
  const days = daysOf(report.day);
  const unpriced = unpricedModels(report);
  const pickDay = (key: string) => setSlice({ by: "day", key, name: dayName(key) });
  return (
    <div className="mx-auto w-full max-w-6xl space-y-3 p-4">
      <Totals total={report.total} />
      {unpriced.length > 0 && (
        <p className="flex items-center gap-3 rounded-lg border bg-panel py-2 pr-2 pl-3">
          <span className="min-w-0 flex-1 truncate">The cost leaves out what has no price: {unpriced.join(", ")}</span>
          <Button onClick={onPrices}>Set a price</Button>
        </p>
      )}
      <div className="grid gap-3 lg:grid-cols-2">
        <Chart
          title="Tokens by day"
          days={days}
          series={tokens}
          format={(row) => formatTokens(tokensOf(row))}
          onPick={pickDay}
        />
        <Chart title="Cost by day" days={days} series={cost} format={formatSpent} onPick={pickDay} />
      </div>
      <div className="grid gap-3 lg:grid-cols-[4fr_3fr_3fr]">
        <Breakdown report={report} by="model" nameOf={(key) => key} onPick={setSlice} />
        <Breakdown report={report} by="project" nameOf={projectName} onPick={setSlice} />
        <Breakdown report={report} by="runtime" nameOf={runtimeName} onPick={setSlice} />
        {report.account.some(({ key }) => key !== "default") && (
          <Breakdown report={report} by="account" nameOf={(key) => key} onPick={setSlice} />
        )}
      </div>
      <p className="text-xs text-muted">
        A cost with ≈ is an estimate at API prices, whatever your plan charges. One with + leaves out tokens that have
        no price. Pick any bar to see its sessions.
      </p>
      {slice && <TopSessionsDialog scope={scope} slice={slice} onClose={() => setSlice(undefined)} />}
    </div>
  );
}

function Totals({ total }: { total: Spend }) {
  const counts = {
    Tokens: tokensOf(total),
    Input: total.inputTokens,
    Output: total.outputTokens,
    Cache: total.cacheTokens,
    ...(total.unpricedTokens > 0 && { "Without a price": total.unpricedTokens }),
  };
  return (
    <dl className="flex divide-x rounded-lg border whitespace-nowrap *:flex-1 *:px-3 *:py-2 [&_dd]:text-lg [&_dd]:font-semibold [&_dt]:text-xs [&_dt]:text-muted">
      <div>
        <dt>Cost</dt>
        <dd>{formatSpent(total)}</dd>
      </div>
      {Object.entries(counts).map(([name, count]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd title={count.toLocaleString("en")}>{formatTokens(count)}</dd>
        </div>
      ))}
    </dl>
  );
}

interface BreakdownProps {
  report: Overview;
  by: "model" | "project" | "runtime" | "account";
  nameOf: (key: string) => string;
  onPick: (slice: Slice) => void;
}

function Breakdown({ report, by, nameOf, onPick }: BreakdownProps) {
  const rows = report[by];
  const mostShown = 100;
  return (
    <section aria-label={`By ${by}`} className="flex max-h-72 min-w-0 flex-col rounded-lg border p-1">
      <h2 className="px-2 pt-2 pb-1 font-medium">
        By {by} {rows.length > mostShown && <span className="text-muted">(the top {mostShown})</span>}
      </h2>
      <Shares
        rows={rows.slice(0, mostShown)}
        nameOf={({ key }) => nameOf(key)}
        onPick={({ key }) => onPick({ by, key, name: nameOf(key) })}
      />
    </section>
  );
}
