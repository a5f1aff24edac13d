import type { API, Operation } from "../../api/types";

export const routeOf = ({ method, path }: Operation) => `${method} ${path}`;

/** Returns the conditions that select just these routes. */
export function selecting(routes: ReadonlySet<string>, all: Operation[]): Pick<API, "tags" | "allow" | "deny"> {
  return {
    tags: undefined,
    allow: routes.size < all.length ? [...routes] : undefined,
    deny: routes.size === 0 ? ["*"] : undefined,
  };
}

/** Returns the operations that have the tag, if one is given, and every word of the query. */
export function matching(all: Operation[], tag: string, query: string) {
  const words = query.toLowerCase().split(/\s+/);
  return all.filter((operation) => {
    const text = [routeOf(operation), operation.name, operation.summary, ...operation.tags].join(" ").toLowerCase();
    return (!tag || operation.tags.includes(tag)) && words.every((word) => text.includes(word));
  });
}
