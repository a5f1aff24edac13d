import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call, messageOf } from "../../api/bridge";
import { refreshHistory } from "../../api/queries";
import type { ModelPrice } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { formatCount } from "../../format";

/** Lets the user price the models that have no price, and change their own prices. */
export function PricesDialog({ unpriced, onClose }: { unpriced: string[]; onClose: () => void }) {
  const own = useQuery({ queryKey: ["usage", "prices"], queryFn: () => call("ownPrices", null) });
  const update = useMutation({ mutationFn: () => call("updatePrices", null), onSuccess: refreshHistory });
  const priceOf = (model: string) => own.data?.find((price) => price.model === model.toLowerCase());
  const models = [...unpriced.filter((model) => !priceOf(model)), ...(own.data ?? []).map(({ model }) => model)];
  const error = own.error ?? update.error;
  return (
    <Dialog
      wide
      title="Prices"
      description="In US dollars for a million tokens. Your price wins over the table’s, also for past requests. Cached tokens without a rate cost what input does."
      onDismiss={onClose}
      actions={
        <>
          <Button disabled={update.isPending} onClick={() => update.mutate()}>
            Update the price table
          </Button>
          <Button onClick={onClose}>Done</Button>
        </>
      }
    >
      {models.map((model) => (
        <PriceForm key={model + JSON.stringify(priceOf(model))} model={model} price={priceOf(model)} />
      ))}
      {own.isSuccess && models.length === 0 && <p>Every model in this view has a price.</p>}
      {update.isSuccess && <p role="status">Downloaded a table of {formatCount(update.data, "model")}.</p>}
      {error && (
        <p role="alert" className="text-bad wrap-anywhere">
          {messageOf(error)}
        </p>
      )}
    </Dialog>
  );
}

const rates = [
  { name: "input", label: "Input", required: true },
  { name: "output", label: "Output", required: true },
  { name: "cacheRead", label: "Cache read", required: false },
  { name: "cacheWrite", label: "Cache write", required: false },
] as const;

type Rate = (typeof rates)[number]["name"];

function PriceForm({ model, price }: { model: string; price?: ModelPrice }) {
  const [typed, setTyped] = useState<Partial<Record<Rate, string>>>({});
  const textOf = (name: Rate) => typed[name] ?? String(price?.[name] ?? "");
  const rateOf = (name: Rate) => {
    const text = textOf(name).replace("$", "").trim();
    if (!/^(\d+\.?\d*|\.\d+)?$/.test(text)) throw new Error(`“${text}” is not a rate: write it as 3 or 0.25`);
    return text ? Number(text) : null;
  };
  const save = useMutation({
    mutationFn: () =>
      call("setPrice", {
        model,
        input: rateOf("input"),
        output: rateOf("output"),
        cacheRead: rateOf("cacheRead"),
        cacheWrite: rateOf("cacheWrite"),
        cacheWrite1h: price?.cacheWrite1h ?? null,
      }),
    onSuccess: refreshHistory,
  });
  const remove = () => call("unsetPrice", model).then(refreshHistory);
  return (
    <form
      aria-label={model}
      className="space-y-2 rounded-lg border p-3"
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate();
      }}
    >
      <h3 className="font-medium wrap-anywhere">
        {model} <span className="font-normal text-muted">· {price ? "your price" : "no price"}</span>
      </h3>
      <div className="flex items-end gap-2">
        {rates.map(({ name, label, required }) => (
          <label key={name} className="flex-1 text-xs text-muted">
            {label}
            {required && " *"}
            <input
              aria-label={`${label} rate of ${model}`}
              inputMode="decimal"
              disabled={price?.tiered}
              className="field mt-1 text-sm text-ink"
              value={textOf(name)}
              onChange={({ target }) => setTyped({ ...typed, [name]: target.value })}
            />
          </label>
        ))}
        <Button type="submit" look="primary" className="mb-0.5" disabled={Object.keys(typed).length === 0}>
          Save
        </Button>
        {price && (
          <Button className="mb-0.5" onClick={() => void remove()}>
            Remove
          </Button>
        )}
      </div>
      {price?.tiered && <p className="text-xs text-muted">This price has tiers: change it in prices.json.</p>}
      {save.error && (
        <p role="alert" className="text-xs text-bad wrap-anywhere">
          {messageOf(save.error)}
        </p>
      )}
    </form>
  );
}
