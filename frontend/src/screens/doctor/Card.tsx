import { ChevronRight } from "lucide-react";
import { Collapsible } from "radix-ui";
import type { Report } from "../../api/types";
import { Spinner } from "../../components/states";
import { Checks } from "./Checks";
import { Details } from "./Details";
import type { Health } from "./health";

const badges: Record<Exclude<Health, "checking">, [string, string]> = {
  broken: ["Can’t run", "bg-bad/12 text-bad"],
  unchecked: ["Not checked", "bg-warn/12 text-warn"],
  signedOut: ["Not signed in", "bg-bad/12 text-bad"],
  warning: ["Needs a look", "bg-warn/12 text-warn"],
  unverified: ["Unverified", "bg-selected text-muted"],
  keyless: ["No keys", "bg-selected text-muted"],
  ready: ["Ready", "bg-good/12 text-good"],
  absent: ["Not installed", "bg-selected text-muted"],
};

interface Props {
  name: string;
  health: Health;
  report?: Report;
  error?: Error | null;
}

/** Closed, it shows only the checks that call for action. */
export function Card({ name, health, report, error }: Props) {
  const problems =
    report?.checks.filter((check) => (check.fix && check.reason !== "auth-missing") || check.status === "fail") ?? [];
  const login = report?.checks.find((check) => check.name === "Authentication" && check.status === "ok");
  return (
    <Collapsible.Root asChild>
      <section aria-label={name} className="group overflow-hidden rounded-lg border">
        <Collapsible.Trigger className="flex h-11 w-full items-center gap-2.5 rounded-lg px-4 text-left hover:bg-hover">
          <span className="font-semibold whitespace-nowrap">{name}</span>
          <span className="text-muted">{report?.version}</span>
          <span className="min-w-0 flex-1 truncate text-right text-muted">{login?.detail}</span>
          {health === "checking" ? (
            <Spinner label="Checking" />
          ) : (
            <span className={`rounded-full px-2 py-0.5 text-xs font-medium whitespace-nowrap ${badges[health][1]}`}>
              {badges[health][0]}
            </span>
          )}
          <ChevronRight className="text-muted transition-transform group-data-[state=open]:rotate-90" />
        </Collapsible.Trigger>
        {error && (
          <p role="alert" className="border-t px-4 py-3 text-bad">
            {error.message}
          </p>
        )}
        {problems.length > 0 && (
          <div className="border-t px-4 py-3 group-data-[state=open]:hidden">
            <Checks checks={problems} />
          </div>
        )}
        <Collapsible.Content className="border-t empty:hidden">
          {report && <Details report={report} />}
        </Collapsible.Content>
      </section>
    </Collapsible.Root>
  );
}
