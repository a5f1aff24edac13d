import type { UseQueryResult } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button, IconButton } from "./Button";
import { Dialog } from "./Dialog";
import { Unready } from "./states";

interface Props<Item> {
  query: UseQueryResult<Item[]>;
  empty: ReactNode;
  children: (item: Item) => ReactNode;
}

/** A screen's list of things, or its loading, failing or empty state. */
export function Rows<Item>({ query, empty, children }: Props<Item>) {
  if (!query.isSuccess) return <Unready query={query} failure="This can’t be read" />;
  if (query.data.length === 0) return empty;
  return (
    <div className="mx-auto w-full max-w-page p-6">
      <ul className="divide-y rounded-lg border *:py-2.5 *:pr-2 *:pl-4">{query.data.map(children)}</ul>
    </div>
  );
}

/** A thing's name over a line of facts, and then its buttons. Facts that are no text are left out. */
export function NamedRow({ name, facts, children }: { name: string; facts: unknown[]; children: ReactNode }) {
  return (
    <li className="flex items-center gap-1">
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">{name}</p>
        <p className="truncate text-xs text-muted">
          {facts.filter((fact) => typeof fact === "string" && fact !== "").join(" · ")}
        </p>
      </div>
      {children}
    </li>
  );
}

interface RemoveProps {
  name: string;
  consequence: string;
  remove: () => Promise<unknown>;
}

export function RemoveButton({ name, consequence, remove }: RemoveProps) {
  const [asking, setAsking] = useState(false);
  const close = () => setAsking(false);
  const actions = (
    <>
      <Button onClick={close}>Cancel</Button>
      <Button look="danger" onClick={() => void remove().finally(close)}>
        Remove
      </Button>
    </>
  );
  return (
    <>
      <IconButton label={`Remove ${name}`} onClick={() => setAsking(true)}>
        <Trash2 />
      </IconButton>
      {asking && <Dialog title={`Remove “${name}”?`} description={consequence} onDismiss={close} actions={actions} />}
    </>
  );
}
