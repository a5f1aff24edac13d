import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { reportQuery } from "../../api/queries";
import type { ChatSettings, Quota, RuntimeInfo } from "../../api/types";
import { useMachine } from "../../shell/machine";
import { billedPerToken } from "../doctor/health";
import { limitName, quotaWarning, useQuota, wholePercent } from "../usage/quota";
import { QuotaBars } from "../usage/QuotaBars";
import { useBudget } from "../usage/useBudget";
import { Gauge } from "./Gauge";
import { Readiness } from "./Readiness";
import { useDefaults } from "./settings";

interface Props {
  runtime: RuntimeInfo;
  settings: ChatSettings;
  children?: ReactNode;
}

/** The line under the message box: who pays, or that a limit is near, and the gauges. */
export function Footer({ runtime, settings, children }: Props) {
  const machine = useMachine();
  const inForce = useDefaults(settings)?.account;
  const chosen = runtime.hasAccounts ? [settings.account, inForce].find(Boolean) : "";
  const account = chosen === "default" ? "" : chosen;
  const { quota: reported, now } = useQuota(runtime.id, account);
  const report = useQuery(reportQuery(runtime.id, settings.agent, account, machine)).data;
  const quota = billedPerToken(report?.inspection?.auth.items[0]) ? undefined : reported;
  const budget = useBudget();
  const warning = [quotaWarning(quota, now), budget?.warning].find(Boolean);
  return (
    <div className="mt-1.5 flex h-6 items-center pr-2 pl-3.5">
      <div className="min-w-0 flex-1 pr-2">
        <Readiness runtime={runtime} agent={settings.agent} account={account} warning={warning} />
      </div>
      {children}
      {quota && <QuotaGauges quota={quota} now={now} />}
    </div>
  );
}

function QuotaGauges({ quota, now }: { quota: Quota; now: number }) {
  return quota.windows.map(({ minutes, usedPercent }) => {
    if (usedPercent === null) return null;
    const percent = wholePercent(usedPercent);
    return (
      <Gauge key={minutes} label="Usage limits" percent={percent} text={`${limitName(minutes)} ${percent}%`}>
        <QuotaBars quota={quota} now={now} />
      </Gauge>
    );
  });
}
