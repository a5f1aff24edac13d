import type { UseQueryResult } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button, IconButton } from "./Button";
import { Dialog } from "./Dialog";
import { Failed, Loading } from "./states";

interface Props<Item> {
  query: UseQueryResult<Item[]>;
  empty: ReactNode;
  children: (item: Item) => ReactNode;
}

/** A screen's list of things, or its loading, failing or empty state. */
export function Rows<Item>({ query, empty, children }: Props<Item>) {
  if (query.isPending) return <Loading />;
  if (query.isError)
    return <Failed title="This can’t be read" error={query.error} retry={() => void query.refetch()} />;
  if (query.data.length === 0) return empty;
  return (
    <div className="mx-auto w-full max-w-page p-6">
      <ul className="divide-y rounded-lg border *:py-2.5 *:pr-2 *:pl-4">{query.data.map(children)}</ul>
    </div>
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
