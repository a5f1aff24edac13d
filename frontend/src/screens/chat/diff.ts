export type Kind = "file" | "hunk" | "added" | "removed" | "same";

const kinds: Record<string, Kind> = { "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" };

/** A file's header is "---", "+++" and then a hunk; a removed line may start with "--" too. */
export function parseDiff(diff: string): { kind: Kind; text: string }[] {
  const lines = diff.replace(/\n$/, "").split("\n");
  const isHeader = (at: number) =>
    lines[at]?.startsWith("--- ") && lines[at + 1]?.startsWith("+++ ") && !/^[-+ ]/.test(lines[at + 2] ?? "");
  return lines.flatMap((text, at): { kind: Kind; text: string }[] => {
    if (isHeader(at)) {
      const from = text.slice("--- ".length);
      const to = lines[at + 1]?.slice("+++ ".length) ?? "";
      return [{ kind: "file", text: from === to ? from : `${from} → ${to}` }];
    }
    if (isHeader(at - 1)) return [];
    return [{ kind: kinds[text.charAt(0)] ?? "same", text }];
  });
}
