// JavaScript lists an object's integer keys first, whatever their place in the document.
// That changes a wildcard's first match, so such a document is read again, slowly.
import type { JSONValue } from "json-p3";

type Members = Record<string, JSONValue>;

const orders = new WeakMap<Members, string[]>();

export class OrderLost extends Error {}

/** An object's members in the document's order. Throws OrderLost unless that is known. */
export function inOrder(object: Members): [string, JSONValue][] {
  const known = orders.get(object);
  if (known) return known.map((key) => [key, object[key]]);
  const members = Object.entries(object);
  if (members.length > 1 && /^\d+$/.test(members[0]?.[0] ?? "")) throw new OrderLost();
  return members;
}

export function parseInOrder(doc: string) {
  // With a letter before each key, none is an integer.
  const marked = doc.replace(/"((?:[^"\\]+|\\.)*)"(\s*:)?/g, (text, key: string, colon?: string) =>
    colon ? `"k${key}":` : text,
  );
  return JSON.parse(marked, (_, value: JSONValue) => {
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    const members = Object.entries(value).map(([key, member]) => [key.slice(1), member] as const);
    const object = Object.fromEntries(members);
    orders.set(
      object,
      members.map(([key]) => key),
    );
    return object;
  }) as JSONValue;
}
