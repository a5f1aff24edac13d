import { JSONPathEnvironment, JSONPathError, type JSONValue } from "json-p3";
import { Failure } from "./host";
import { modernise } from "./older";
import { inOrder, OrderLost, parseInOrder } from "./order";

interface Query {
  paths: Record<string, string>;
  /** Takes RFC 9535 alone, and asks for every match. */
  strict?: boolean;
}

const environment = new JSONPathEnvironment({ maxRecursionDepth: 1000 });
environment.entries = inOrder;

/** Returns where each path matches. The host cuts the values from the document itself. */
export function extract(code: string, doc: string) {
  const { paths, strict = false } = JSON.parse(code) as Query;
  const compiled = Object.entries(paths).map(([name, path]) => ({ name, ...compile(name, path, strict) }));
  const search = (root: JSONValue) =>
    compiled.map(({ name, query, counts }) => {
      const nodes = strict ? query.query(root).nodes : [query.match(root) ?? []].flat();
      return [name, nodes.flatMap(({ location, value }) => (counts ? lengthOf(value) : { location }))] as const;
    });
  try {
    return Object.fromEntries(search(JSON.parse(doc) as JSONValue));
  } catch (error) {
    if (error instanceof OrderLost) return Object.fromEntries(search(parseInOrder(doc)));
    throw error;
  }
}

function lengthOf(value: JSONValue): object[] {
  if (typeof value === "string") return [{ length: Array.from(value).length }];
  return typeof value === "object" && value !== null ? [{ length: Object.keys(value).length }] : [];
}

function compile(name: string, path: string, strict: boolean) {
  const older = strict ? { path, counts: false } : modernise(path);
  let failure: Failure | undefined;
  for (const spelling of [{ path, counts: false }, older]) {
    try {
      return { query: environment.compile(spelling.path), counts: spelling.counts };
    } catch (error) {
      if (!(error instanceof JSONPathError)) throw error;
      // A column of the rewritten path is the user's own only if the rest is the same.
      if (!spelling.path.endsWith(path)) continue;
      const column = Math.max(error.token.index - (spelling.path.length - path.length), 0) + 1;
      failure = new Failure({ where: name, line: 1, column, message: `not a valid JSONPath: ${error.message}` });
    }
  }
  throw failure ?? new Error("unreachable");
}
