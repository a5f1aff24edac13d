import { GitMerge } from "lucide-react";
import { useState } from "react";
import { messageOf } from "../../api/bridge";
import { Button } from "../../components/Button";
import { Spinner } from "../../components/states";
import { folderName, formatWhen } from "../../format";
import { navigate } from "../../shell/memory";
import { useComparisons } from "./queries";
import { useEntryName } from "./Result";
import { summaryOf } from "./words";

const firstShown = 5;

/** Lists the latest comparisons. */
export function Earlier() {
  const { data: comparisons = [], error } = useComparisons();
  const [showsAll, setShowsAll] = useState(false);
  const nameOf = useEntryName();
  if (error) return <p className="text-bad">{messageOf(error)}</p>;
  if (comparisons.length === 0) return null;
  return (
    <section aria-label="Comparisons">
      <h2 className="mb-1 font-semibold">Comparisons</h2>
      <ul className="-mx-2">
        {(showsAll ? comparisons : comparisons.slice(0, firstShown)).map((comparison) => {
          const { id, prompt, root, status, startedAt, entries } = comparison;
          const picked = entries.find((entry) => entry.picked);
          return (
            <li key={id}>
              <button
                type="button"
                className="flex w-full items-center gap-3 rounded-md px-2 py-1.5 text-left hover:bg-hover"
                onClick={() => navigate({ screen: "compare", id })}
              >
                <span className="min-w-0 flex-1">
                  <span className="block truncate">{prompt}</span>
                  <span className="block truncate text-xs text-muted">
                    {folderName(root)} · {formatWhen(startedAt)} · {entries.map(nameOf).join(", ")}
                  </span>
                </span>
                {picked && (
                  <span className="flex max-w-40 items-center gap-1 text-xs text-muted">
                    <GitMerge role="img" aria-label="Merged" /> <span className="truncate">{nameOf(picked)}</span>
                  </span>
                )}
                {status === "running" && <Spinner label="Running" />}
                <span className="whitespace-nowrap text-muted">{summaryOf(comparison)}</span>
              </button>
            </li>
          );
        })}
      </ul>
      {!showsAll && comparisons.length > firstShown && (
        <Button look="quiet" className="-ml-2.5" onClick={() => setShowsAll(true)}>
          Show more
        </Button>
      )}
    </section>
  );
}
