// The spellings of JSONPath from before RFC 9535, which people's extractors still have.

const quoted = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const piece = new RegExp(
  [
    String.raw`(?<kept>${quoted}|(?<=[\s=<>(])-?\d+\.\d+|[=!<>]=|&&|\|\|)`,
    String.raw`(?<dots>\.\.?)(?:(?<name>${quoted}|[^\s.[\]()=<>!&|,*'"]+)|(?=\[))`,
    String.raw`(?<single>[=&|])`,
  ].join("|"),
  "g",
);

/** Returns the RFC's spelling. `counts` is set where the path asks for its match's length. */
export function modernise(given: string) {
  let path = given.trim();
  const counts = path.endsWith(".`len`");
  if (counts) path = path.slice(0, -".`len`".length);
  if (!path.startsWith("$")) path = (/^[.[]/.test(path) ? "$" : "$.") + path;
  path = path.replace(piece, (...args: unknown[]) => {
    const { kept, dots, name, single } = args.at(-1) as Record<string, string | undefined>;
    const descent = dots === ".." ? ".." : "";
    if (kept !== undefined) return kept;
    if (single !== undefined) return single + single;
    if (name === undefined) return descent;
    if (/^[A-Za-z_]\w*$/.test(name)) return `${descent || "."}${name}`;
    if (/^(0|[1-9]\d*)$/.test(name)) return `${descent}[${name},'${name}']`;
    return `${descent}[${/^['"]/.test(name) ? name : JSON.stringify(name)}]`;
  });
  return { path, counts };
}
