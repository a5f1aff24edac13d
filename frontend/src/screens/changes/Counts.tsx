/** The lines that were added and removed. */
export function Counts({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="shrink-0 text-xs whitespace-nowrap tabular-nums">
      {added > 0 && <span className="text-good">+{added.toLocaleString("en")}</span>}{" "}
      {removed > 0 && <span className="text-bad">−{removed.toLocaleString("en")}</span>}
    </span>
  );
}
