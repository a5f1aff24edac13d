import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call, messageOf } from "../api/bridge";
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
  /** The kind of a saved thing, whose users the question names. */
  kind?: "key" | "agent" | "API" | "transform" | "project";
  /** Names its users, where its kind and name do not tell. */
  listUsers?: () => Promise<string[]>;
  consequence: string;
  /** What happens to its users, if it has any. */
  ifUsed?: string;
  remove: () => Promise<unknown>;
}

export function RemoveButton(props: RemoveProps) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <IconButton label={`Remove ${props.name}`} onClick={() => setAsking(true)}>
        <Trash2 />
      </IconButton>
      {asking && <RemoveDialog {...props} onClose={() => setAsking(false)} />}
    </>
  );
}

function RemoveDialog(props: RemoveProps & { onClose: () => void }) {
  const { name, kind, listUsers, consequence, ifUsed, remove, onClose } = props;
  const dependents = useQuery({
    queryKey: ["dependents", kind, name],
    queryFn: () => (kind ? call("dependents", { kind, name }) : (listUsers?.() ?? [])),
    gcTime: 0,
  });
  if (dependents.isPending) return null; // It takes milliseconds, and the answer may depend on it.
  const users = dependents.data ?? [];
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="danger" onClick={() => void remove().finally(onClose)}>
        Remove
      </Button>
    </>
  );
  return (
    <Dialog title={`Remove “${name}”?`} description={consequence} onDismiss={onClose} actions={actions}>
      {dependents.error && (
        <p role="alert" className="text-bad">
          {messageOf(dependents.error)}
        </p>
      )}
      {users.length > 0 && (
        <section aria-label="What uses it" className="space-y-1.5 rounded-lg border bg-warn/5 p-3">
          <p className="font-medium">It is used by:</p>
          <ul className="list-disc pl-5 wrap-anywhere">
            {users.map((user, index) => (
              <li key={index}>{user}</li>
            ))}
          </ul>
          <p className="text-muted">{ifUsed}</p>
        </section>
      )}
    </Dialog>
  );
}
