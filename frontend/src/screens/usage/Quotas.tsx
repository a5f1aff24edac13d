import { TriangleAlert } from "lucide-react";
import type { Quota } from "../../api/types";
import { useRuntimeName } from "../../shell/startup";
import { quotaWarning, useQuotas } from "./quota";
import { QuotaBars } from "./QuotaBars";

/** A card for each subscription whose limits have been reported. */
export function Quotas({ runtime }: { runtime?: string }) {
  const { quotas = [], now } = useQuotas();
  const shown = quotas.filter((quota) => !runtime || quota.runtime === runtime);
  if (shown.length === 0) return null;
  return (
    <div className="mx-auto grid w-full max-w-6xl grid-cols-[repeat(auto-fit,minmax(19rem,1fr))] gap-3 px-4 pt-4 -mb-1">
      {shown.map((quota) => (
        <Card key={`${quota.runtime}/${quota.account}`} quota={quota} now={now} />
      ))}
    </div>
  );
}

function Card({ quota, now }: { quota: Quota; now: number }) {
  const runtimeName = useRuntimeName();
  const name = [runtimeName(quota.runtime), quota.account].filter(Boolean).join(" · ");
  const warning = quotaWarning(quota, now);
  return (
    <section aria-label={`Usage limits of ${name}`} className="space-y-2 rounded-lg border p-3">
      <h2 className="font-medium">{name}</h2>
      <QuotaBars quota={quota} now={now} />
      {warning && (
        <p className="flex items-center gap-1.5 text-warn">
          <TriangleAlert />
          {warning}
        </p>
      )}
    </section>
  );
}
