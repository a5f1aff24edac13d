import { useState } from "react";
import type { Document, Operation, Skipped } from "../../api/types";
import { Button } from "../../components/Button";
import { Select } from "../../components/Select";
import { matching, routeOf } from "./selection";

const page = 100;

interface Props {
  document: Document;
  /** The names that the user has given, by route. */
  names: Record<string, string>;
  skipped: Skipped[];
  chosen: ReadonlySet<string>;
  onChoose: (routes: ReadonlySet<string>) => void;
  onTry: (operation: Operation) => void;
}

/** Browses a document's operations, and selects among them. */
export function Operations({ document, names, skipped, chosen, onChoose, onTry }: Props) {
  const [query, setQuery] = useState("");
  const [tag, setTag] = useState("");
  const [limit, setLimit] = useState(page);
  const found = matching(document.operations, tag, query);
  const routes = found.map(routeOf);
  const count = routes.filter((route) => chosen.has(route)).length;
  const choose = (changed: string[], on: boolean) => {
    const next = new Set(chosen);
    for (const route of changed) next[on ? "add" : "delete"](route);
    onChoose(next);
  };
  return (
    <section aria-label="Operations" className="mt-6 rounded-lg border">
      <div className="flex items-center gap-3 rounded-t-lg bg-panel py-2 pr-2 pl-4">
        <label className="flex items-center gap-3 whitespace-nowrap tabular-nums">
          <input
            type="checkbox"
            aria-label="Select all that match"
            className="accent-accent"
            ref={(box) => {
              if (box) box.indeterminate = count > 0 && count < found.length;
            }}
            checked={count > 0 && count === found.length}
            onChange={({ target }) => choose(routes, target.checked)}
          />
          {count} of {found.length}
        </label>
        <input
          aria-label="Search operations"
          placeholder="Search operations"
          className="field"
          value={query}
          onChange={({ target }) => setQuery(target.value)}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
        <Select aria-label="Tag" className="w-40 shrink-0" value={tag} onChange={setTag}>
          <option value="">Every tag</option>
          {document.tags.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </Select>
      </div>
      <ul className="*:border-t *:py-1.5 *:pr-2 *:pl-4">
        {found.slice(0, limit).map((operation) => {
          const route = routeOf(operation);
          const reason = skipped.find((left) => left.route === route)?.reason;
          return (
            <li key={route} className="flex items-center gap-2">
              <label className="flex min-w-0 flex-1 items-center gap-3">
                <input
                  type="checkbox"
                  aria-label={route}
                  className="accent-accent"
                  checked={chosen.has(route)}
                  onChange={({ target }) => choose([route], target.checked)}
                />
                <span className="min-w-0">
                  <code className="block truncate text-xs" title={route}>
                    <b className={operation.method === "GET" ? "text-good" : "text-warn"}>{operation.method}</b>{" "}
                    {operation.path}
                  </code>
                  <span className={`block text-xs ${reason ? "text-bad" : "truncate text-muted"}`}>
                    {reason
                      ? `Left out: ${reason}`
                      : [names[route] ?? operation.name, operation.deprecated && "deprecated", operation.summary]
                          .filter(Boolean)
                          .join(" · ")}
                  </span>
                </span>
              </label>
              <Button look="quiet" aria-label={`Try ${route}`} onClick={() => onTry(operation)}>
                Try
              </Button>
            </li>
          );
        })}
        {found.length === 0 && <li className="text-muted">No operation matches.</li>}
        {found.length > limit && (
          <li className="text-center">
            <Button look="quiet" onClick={() => setLimit(limit + 5 * page)}>
              Show more ({found.length - limit} left)
            </Button>
          </li>
        )}
      </ul>
    </section>
  );
}
