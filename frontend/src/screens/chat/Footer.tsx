import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { reportQuery } from "../../api/queries";
import type { Quota, RuntimeInfo } from "../../api/types";
import { limitName, quotaWarning, useQuota, wholePercent } from "../usage/quota";
import { QuotaBars } from "../usage/QuotaBars";
import { Gauge } from "./Gauge";
import { Readiness } from "./Readiness";

/** A run on one of these bills takes nothing from a subscription. */
const billedPerToken = ["api-key", "bedrock", "vertex"];

/** The line under the message box: who pays, or that a limit is near, and the gauges. */
export function Footer({ runtime, agent, children }: { runtime: RuntimeInfo; agent?: string; children?: ReactNode }) {
  const { quota: reported, now } = useQuota(runtime.id);
  const report = useQuery(reportQuery(runtime.id, agent)).data;
  const payer = report?.inspection?.auth.items[0]?.payer ?? "";
  const quota = billedPerToken.includes(payer) ? undefined : reported;
  return (
    <div className="mt-1.5 flex h-6 items-center pr-2 pl-3.5">
      <div className="min-w-0 flex-1 pr-2">
        <Readiness runtime={runtime} agent={agent} warning={quotaWarning(quota, now)} />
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
