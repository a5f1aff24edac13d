import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { useCallback, useState } from "react";
import { create } from "zustand";
import { call } from "../../api/bridge";
import type { Overview, Scope } from "../../api/types";
import { Button } from "../../components/Button";
import { Screen } from "../../components/Screen";
import { Empty, Unready } from "../../components/states";
import { formatTokens } from "../../format";
import { Filters } from "../history/Filters";
import { Importing, SyncStatus, useIsImporting } from "../history/SyncStatus";
import { BudgetBar, BudgetDialog } from "./Budget";
import { Calendar } from "./Calendar";
import { PricesDialog } from "./PricesDialog";
import { Quotas } from "./Quotas";
import { Breakdowns, Charts } from "./Report";
import { nameOf } from "./stretches";
import { TopSessionsDialog, type Slice } from "./TopSessionsDialog";
import { Totals } from "./Totals";
import { UnknownTokens } from "./UnknownTokens";
import { useBudget } from "./useBudget";
import { useCurrentPrices } from "./useCurrentPrices";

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
  const budget = useBudget(usage.data?.calendar.at(-1)?.costUsd, usage.data?.total.costUsd);
  const [dialog, setDialog] = useState<"prices" | "budget">();
  const close = () => setDialog(undefined);
  const aside = (
    <>
      <SyncStatus />
      <Button onClick={() => setDialog("budget")}>Budget</Button>
      <Button onClick={() => setDialog("prices")}>Prices</Button>
    </>
  );
  const filters = <Filters scope={scope} onChange={(scope) => useScope.setState(scope)} />;
  return (
    <Screen title="Usage" aside={aside} toolbar={filters}>
      <Quotas runtime={scope.runtime} />
      <UnknownTokens counts={usage.data?.unknown} />
      <div className="mx-auto flex w-full max-w-6xl flex-1 flex-col gap-3 p-4">
        {budget && <BudgetBar budget={budget} />}
        {usage.isSuccess ? (
          <Report scope={scope} report={usage.data} onPrices={() => setDialog("prices")} />
        ) : (
          <Unready query={usage} failure="Usage can’t be read" rows={6} />
        )}
      </div>
      {dialog === "prices" && <PricesDialog unpriced={unpricedModels(usage.data)} onClose={close} />}
      {dialog === "budget" && <BudgetDialog budget={budget} onClose={close} />}
    </Screen>
  );
}

const unpricedModels = (report?: Overview) =>
  (report?.model ?? []).filter((row) => row.key && row.unpricedTokens > 0).map((row) => row.key);

function Report({ scope, report, onPrices }: { scope: Scope; report: Overview; onPrices: () => void }) {
  const importing = useIsImporting();
  const [picked, setPicked] = useState<{ slice: Slice; scope: Scope }>();
  const dialog = picked && <TopSessionsDialog {...picked} onClose={() => setPicked(undefined)} />;
  const pick = useCallback((slice: Slice) => setPicked({ slice, scope }), [scope]);
  const pickDay = (key: string) =>
    setPicked({ slice: { by: "day", key, name: nameOf(key, "day") }, scope: { ...scope, since: "", until: "" } });
  const calendar = report.calendar.length > 0 && <Calendar days={report.calendar} onPick={pickDay} />;
  if (report.day.length === 0 && importing) return <Importing />;
  if (report.day.length === 0) {
    return (
      <>
        <Empty icon={ChartColumn} title="No usage in this time">
          Tokens and cost are added up from every session in History.
        </Empty>
        {calendar}
        {dialog}
      </>
    );
  }
  const unpriced = unpricedModels(report);
  return (
    <>
      <Totals report={report} />
      {unpriced.length > 0 && (
        <p className="flex items-center gap-3 rounded-lg border bg-panel py-2 pr-2 pl-3">
          <span className="min-w-0 flex-1 truncate">The cost leaves out what has no price: {unpriced.join(", ")}</span>
          <span className="text-muted">{formatTokens(report.total.unpricedTokens)} tokens</span>
          <Button onClick={onPrices}>Set a price</Button>
        </p>
      )}
      <Charts report={report} onPick={pick} />
      {calendar}
      <Breakdowns scope={scope} report={report} onPick={pick} />
      <p className="text-xs text-muted">
        A cost with ≈ is an estimate at API prices, whatever your plan charges. One with + leaves out tokens that have
        no price. Pick any bar or day to see its sessions.
      </p>
      {dialog}
    </>
  );
}
