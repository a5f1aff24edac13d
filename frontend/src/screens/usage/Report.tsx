import { memo, useState, type ReactNode } from "react";
import type { Overview, Scope } from "../../api/types";
import { Button } from "../../components/Button";
import { formatTokens } from "../../format";
import { machineName } from "../../shell/machine";
import { navigate } from "../../shell/memory";
import { useRuntimeName } from "../../shell/startup";
import { useSessionFolders } from "../history/useSessionFolders";
import { Chart } from "./Chart";
import { FailingTools } from "./FailingTools";
import { cost, tokenKinds } from "./series";
import { Shares } from "./Shares";
import { nameOf, stretchesOf, unitFor, type Unit } from "./stretches";
import type { Slice } from "./TopSessionsDialog";

interface Props {
  report: Overview;
  onPick: (slice: Slice) => void;
}

const units: Record<Unit, string> = { day: "Days", week: "Weeks", month: "Months" };

function formatDollars(usd: number) {
  if (Number.isInteger(usd)) return `$${usd.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 })}`;
  return `$${usd.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 5 })}`;
}

/** Drawing a chart takes long, so only a new report does. */
export const Charts = memo(function Charts({ report, onPick }: Props) {
  const [chosen, setChosen] = useState<Unit>();
  const [now] = useState(Date.now);
  const unit = chosen ?? unitFor(report.day);
  const { since, until } = report;
  // A period that is not over ends today, unless a later day has usage.
  const latest = Math.max(now, Date.parse(`${report.day.at(-1)?.key ?? ""}T12:00`));
  const to = since ? new Date(Math.min(latest, until ? Date.parse(until) : latest)) : undefined;
  const stretches = stretchesOf(report[unit], unit, since ? new Date(since) : undefined, to);
  const shared = { unit, stretches, onPick: (key: string) => onPick({ by: unit, key, name: nameOf(key, unit) }) };
  return (
    <>
      <div role="group" aria-label="A bar for each of the" className="flex gap-1">
        {Object.entries(units).map(([value, label]) => (
          <Button
            key={value}
            look="quiet"
            aria-pressed={unit === value}
            className="aria-pressed:bg-selected aria-pressed:text-ink"
            onClick={() => setChosen(value as Unit)}
          >
            {label}
          </Button>
        ))}
      </div>
      <div className="grid gap-3 lg:grid-cols-2">
        <Chart {...shared} title={`Cost by ${unit}`} series={[cost]} formatTick={formatDollars} />
        <Chart {...shared} title={`Tokens by ${unit}`} series={tokenKinds} formatTick={formatTokens} />
      </div>
    </>
  );
});

const mostShown = 100;

export function Breakdowns({ scope, report, onPick }: Props & { scope: Scope }) {
  const projectName = useSessionFolders().nameOf;
  const runtimeName = useRuntimeName();
  const by = (by: "model" | "project" | "runtime" | "account" | "machine", nameOf = (key: string) => key) => (
    <Panel
      title={by === "runtime" ? "By agent" : `By ${by}`}
      note={report[by].length > mostShown ? `(the top ${mostShown})` : ""}
    >
      <Shares
        rows={report[by].slice(0, mostShown)}
        nameOf={({ key }) => nameOf(key)}
        onPick={({ key }) => onPick({ by, key, name: nameOf(key) })}
      />
    </Panel>
  );
  return (
    <>
      <div className="grid gap-3 lg:grid-cols-[4fr_3fr_3fr]">
        {by("model")}
        {by("project", projectName)}
        {by("runtime", runtimeName)}
        {report.account.some(({ key }) => key !== "default") && by("account")}
        {report.machine.some(({ key }) => key !== "local") && by("machine", machineName)}
      </div>
      <div className="grid gap-3 lg:grid-cols-[3fr_2fr]">
        <Panel title="Costliest sessions">
          <Shares
            rows={report.session}
            measure={cost.of}
            nameOf={(row) => row.title ?? "Untitled"}
            onPick={(row) => navigate({ screen: "history", sessionId: row.key })}
          />
        </Panel>
        <Panel title="Tools that fail most">
          <FailingTools scope={scope} />
        </Panel>
      </div>
    </>
  );
}

function Panel({ title, note, children }: { title: string; note?: string; children: ReactNode }) {
  return (
    <section aria-label={title} className="flex max-h-72 min-w-0 flex-col rounded-lg border p-1">
      <h2 className="px-2 pt-2 pb-1 font-medium">
        {title} <span className="text-muted">{note}</span>
      </h2>
      {children}
    </section>
  );
}
