import { useQuery } from "@tanstack/react-query";
import { Ellipsis } from "lucide-react";
import { call } from "../../api/bridge";
import { useAccounts } from "../../api/queries";
import type { Subject } from "../../api/types";
import { Button, IconButton } from "../../components/Button";
import { Menu, type MenuItem } from "../../components/Menu";
import { formatSpent, formatTokens, formatWhen, tokensOf } from "../../format";
import { useMachine } from "../../shell/machine";
import { useStartup } from "../../shell/startup";
import { RemoveAccount } from "../accounts/RemoveAccount";
import { useStartChat } from "../chat/useTarget";
import { useQuota } from "../usage/quota";
import { QuotaBars } from "../usage/QuotaBars";
import { Badge } from "./Badge";
import { Problems } from "./Checks";
import { useFixOpener } from "./fixes/open";
import { billedPerToken, needsAttention, payerName } from "./health";
import { titleOf, type Finding } from "./subjects";

/** An installed agent or one of its accounts, or a part of Paddock that needs attention. */
export function Card({ finding }: { finding: Finding }) {
  const { subject, report, error } = finding;
  const problems = report?.checks.filter(needsAttention) ?? [];
  return (
    <section aria-label={titleOf(subject)} className="@container flex flex-col rounded-xl border bg-raised shadow-soft">
      <header className="flex items-center gap-2 px-4 pt-3.5 pb-3">
        <h3 className="truncate text-base font-semibold">{titleOf(subject)}</h3>
        <span className="min-w-0 flex-1 truncate text-xs text-muted tabular-nums">{report?.version}</span>
        <Badge finding={finding} />
      </header>
      <div className="flex-1 space-y-3.5 px-4 pb-3.5">
        {error && (
          <p role="alert" className="text-bad wrap-anywhere">
            {error.message}
          </p>
        )}
        {report && problems.length > 0 && <Problems checks={problems} report={report} />}
        {subject.isAgent && <Use finding={finding} />}
      </div>
      <Actions finding={finding} />
    </section>
  );
}

function Use({ finding: { subject, report } }: { finding: Finding }) {
  const { id, account } = subject;
  const machine = useMachine();
  const login = report?.inspection?.auth.items[0];
  const { quota, now } = useQuota(id, account);
  const activity = useQuery({
    queryKey: ["usage", "activity", id, account, machine],
    queryFn: () => call("activity", { id, account }, machine),
  }).data;
  if (!login && !activity?.lastUsed && !report?.available) return null;
  const week = activity?.week;
  const tokens = week ? tokensOf(week) : 0;
  const spent = week && week.costUsd !== null ? formatSpent(week) : `${formatTokens(tokens)} tokens`;
  const facts = [
    ["Account", [login?.user, login?.source, account, "Default"].find(Boolean)],
    ["Who pays", payerName(login)],
    ["Last used", activity && (activity.lastUsed ? formatWhen(activity.lastUsed) : "Never")],
    [login?.payer === "subscription" ? "This week, at API prices" : "This week", week && (tokens ? spent : "Nothing")],
  ];
  return (
    <>
      <dl className="grid grid-cols-2 gap-x-4 gap-y-2.5 @xl:grid-cols-4">
        {facts.map(([name, value]) => (
          <div key={name} className="min-w-0">
            <dt className="truncate text-xs text-muted">{name}</dt>
            <dd className="h-5 truncate tabular-nums" title={value}>
              {value}
            </dd>
          </div>
        ))}
      </dl>
      {quota && !billedPerToken(login) && <QuotaBars quota={quota} now={now} />}
    </>
  );
}

function Actions({ finding: { subject, report } }: { finding: Finding }) {
  const { id, account, isAgent } = subject;
  const openFix = useFixOpener();
  const startChat = useStartChat();
  const named = useAccounts().data?.find(({ runtime, name }) => runtime === id && name === account);
  const items = useMenu(subject);
  const update = report?.checks.find(({ reason }) => reason === "update-available");
  return (
    <footer className="flex items-center gap-0.5 border-t px-1.5 py-1.5">
      {isAgent && report?.available && (
        <Button
          look="quiet"
          aria-label={`Chat with ${titleOf(subject)}`}
          onClick={() => startChat(id, undefined, account)}
        >
          Chat
        </Button>
      )}
      <Button
        look="quiet"
        aria-label={`Details of ${titleOf(subject)}`}
        onClick={() => openFix({ kind: "details", id, account })}
      >
        Details
      </Button>
      <span className="flex-1" />
      {update?.action && (
        <Button title={update.detail} onClick={() => openFix({ kind: "install", id, account })}>
          Update
        </Button>
      )}
      {named && <RemoveAccount account={named} />}
      {items.length > 0 && (
        <Menu groups={[items]}>
          <IconButton label={`More for ${titleOf(subject)}`}>
            <Ellipsis />
          </IconButton>
        </Menu>
      )}
    </footer>
  );
}

function useMenu({ id, account, login, keys, installable }: Subject): MenuItem[] {
  const openFix = useFixOpener();
  const hasAccounts = useStartup().runtimes.some((runtime) => runtime.id === id && runtime.hasAccounts);
  const item = (label: string, kind: "sign-in" | "install" | "add-account") => ({
    label,
    run: () => openFix({ kind, id, account }),
  });
  return [
    (!!login || keys.length > 0) && item("Sign in…", "sign-in"),
    hasAccounts && item("Add an account…", "add-account"),
    installable && item("Update…", "install"),
  ].filter((entry) => entry !== false);
}
