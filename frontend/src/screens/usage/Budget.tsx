import { useMutation } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { call, messageOf } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import type { Budget } from "../../api/types";
import { FormDialog } from "../../components/FormDialog";

export function BudgetBar({ budget: { limitUsd, spentUsd, warning } }: { budget: Budget }) {
  const percent = Math.min(100, Math.floor((100 * spentUsd) / limitUsd));
  const colour = spentUsd > limitUsd ? "bg-bad" : "bg-warn";
  return (
    <section aria-label="Monthly budget" className="space-y-2 rounded-lg border p-3">
      <h2 className="flex justify-between font-medium">
        Monthly budget
        <span className="tabular-nums">
          ${spentUsd.toFixed(2)} of ${limitUsd.toFixed(2)}
        </span>
      </h2>
      <div className="h-1.5 overflow-hidden rounded-full bg-selected">
        <div
          role="meter"
          aria-label="Spent this month"
          aria-valuenow={percent}
          className={`h-full rounded-full ${warning ? colour : "bg-accent"}`}
          style={{ width: `${percent}%` }}
        />
      </div>
      {warning && (
        <p className="flex items-center gap-1.5 text-warn">
          <TriangleAlert /> {warning}
        </p>
      )}
    </section>
  );
}

export function BudgetDialog({ budget, onClose }: { budget?: Budget | null; onClose: () => void }) {
  const [amount, setAmount] = useState(budget?.limitUsd.toString() ?? "");
  const saving = useMutation({
    mutationFn: () => call("changeSetting", { name: "monthly_budget", value: amount }),
    onSuccess: () => {
      refreshSaved();
      onClose();
    },
  });
  const description =
    "Paddock warns once this month’s cost, of all agents together, reaches 80% of it. It stops no run.";
  return (
    <FormDialog
      title="Monthly budget"
      description={description}
      onDismiss={onClose}
      submit="Save"
      disabled={saving.isPending}
      onSubmit={() => saving.mutate()}
    >
      <input
        autoFocus
        aria-label="US dollars"
        placeholder="US dollars, or empty for no budget"
        className="field"
        value={amount}
        onChange={({ target }) => setAmount(target.value)}
      />
      {saving.error && (
        <p role="alert" className="text-bad wrap-anywhere">
          {messageOf(saving.error)}
        </p>
      )}
    </FormDialog>
  );
}
