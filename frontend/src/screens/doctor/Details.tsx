import { useMutation, useQuery } from "@tanstack/react-query";
import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import { examineAgain, reportQuery } from "../../api/queries";
import type { CheckStatus, Report, Subject } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Spinner } from "../../components/states";
import { formatWhen } from "../../format";
import { useMachine, withMachine } from "../../shell/machine";
import { Checks } from "./Checks";
import { closeFix } from "./fixes/open";
import { Problem } from "./fixes/Output";
import { Installs } from "./Installs";
import { titleOf } from "./subjects";

export function DetailsDialog({ subject }: { subject: Subject }) {
  const machine = useMachine();
  const { data: report, error, isPending } = useQuery(reportQuery(subject.id, "", subject.account, machine));
  return (
    <Dialog
      wide
      title={withMachine(titleOf(subject), machine)}
      description={report ? `Checked ${formatWhen(report.checkedAt)}` : "Not checked yet"}
      actions={<Button onClick={closeFix}>Close</Button>}
      onDismiss={closeFix}
    >
      {isPending && <Spinner label="Checking" />}
      <Problem error={error} />
      {report && <Details report={report} />}
    </Dialog>
  );
}

function Details({ report }: { report: Report }) {
  const { inspection } = report;
  const checks = <Checks checks={report.checks} report={report} />;
  if (!inspection) return checks;

  const tabs: Record<string, ReactNode> = {
    Checks: (
      <>
        {checks}
        {report.checks[0]?.status === "ok" && <DeepCheck report={report} />}
      </>
    ),
    Installs: <Installs runtime={report.id} installs={inspection.installs} />,
    Models: <Listing of={inspection.models} row={(m) => [m.id, m.name, m.efforts.join(", ")]} />,
    "MCP servers": <Listing of={inspection.mcp} row={(s) => [s.name, s.transport, s.scope]} />,
    Skills: <Listing of={inspection.skills} row={(s) => [s.name, s.description, s.scope]} />,
    Plugins: <Listing of={inspection.plugins} row={(p) => [p.id, p.version, p.enabled ? "enabled" : "disabled"]} />,
  };
  return (
    <Tabs.Root defaultValue="Checks">
      <Tabs.List className="flex gap-1 border-b pb-2">
        {Object.keys(tabs).map((title) => (
          <Tabs.Trigger key={title} value={title} asChild>
            <Button look="quiet" className="data-[state=active]:bg-selected data-[state=active]:text-ink">
              {title}
            </Button>
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {Object.entries(tabs).map(([title, content]) => (
        <Tabs.Content key={title} value={title} className="h-[min(24rem,45vh)] overflow-y-auto pt-3">
          {content}
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}

function DeepCheck({ report: { id, account } }: { report: Report }) {
  const machine = useMachine();
  const deep = useMutation({ mutationFn: () => examineAgain(id, { deep: true, account, machine }) });
  return (
    <div className="mt-3 flex items-center gap-3 border-t pt-3">
      <Button disabled={deep.isPending} onClick={() => void deep.mutateAsync()}>
        {deep.isPending && <Spinner label="Checking" />} Deep check
      </Button>
      <span className="text-xs text-muted">Proves the login with one tiny turn, which is billed.</span>
    </div>
  );
}

interface ListingProps<Item> {
  of: { status: CheckStatus; items: Item[] };
  row: (item: Item) => [name: string, detail: string, note: string];
}

function Listing<Item>({ of, row }: ListingProps<Item>) {
  if (of.items.length === 0) return <p className="text-muted">{of.status === "ok" ? "None." : "Unknown."}</p>;
  return (
    <ul className="grid grid-cols-[fit-content(50%)_1fr_auto] gap-x-4 gap-y-1.5">
      {of.items.map(row).map(([name, detail, note], index) => (
        <li key={index} className="col-span-3 grid grid-cols-subgrid items-baseline">
          <span className="truncate font-mono text-xs">{name}</span>
          <span className="truncate text-muted" title={detail}>
            {detail}
          </span>
          <span className="text-right text-xs text-muted">{note}</span>
        </li>
      ))}
    </ul>
  );
}
