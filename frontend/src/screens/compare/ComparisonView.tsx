import { useMutation } from "@tanstack/react-query";
import { ArrowLeft, Square, Trash2, X } from "lucide-react";
import { useState } from "react";
import { call, messageOf } from "../../api/bridge";
import type { Comparison, ComparisonEntry } from "../../api/types";
import { Button, IconButton } from "../../components/Button";
import { Screen } from "../../components/Screen";
import { Unready } from "../../components/states";
import { folderName, visible } from "../../format";
import { navigate } from "../../shell/memory";
import { onDemand } from "../../shell/onDemand";
import { Column } from "./Column";
import { DeleteComparison } from "./DeleteComparison";
import { runAgain } from "./form";
import { NextRequest } from "./NextRequest";
import { PickDialog } from "./PickDialog";
import { refreshComparisons, useComparison } from "./queries";
import { EntryName } from "./Result";
import { Results } from "./Results";

const DiffView = onDemand("diff", async () => (await import("../changes/DiffView")).DiffView);

const back = (
  <IconButton label="All comparisons" className="-mr-1.5 -ml-1.5" onClick={() => navigate({ screen: "compare" })}>
    <ArrowLeft />
  </IconButton>
);

export function ComparisonView({ id }: { id: string }) {
  const query = useComparison(id);
  if (query.data) return <Loaded comparison={query.data} />;
  return (
    <Screen title="Compare" lead={back}>
      <Unready query={query} failure="This comparison can’t be opened" />
    </Screen>
  );
}

function Loaded({ comparison }: { comparison: Comparison }) {
  const { id, status, entries, checkCommand, root, replayOf } = comparison;
  const [diffOf, setDiffOf] = useState<number>();
  const [picking, setPicking] = useState<ComparisonEntry>();
  const [deleting, setDeleting] = useState(false);
  const [notes, setNotes] = useState<string[]>([]);
  const action = useMutation({
    mutationFn: (act: () => Promise<unknown>) => act(),
    onMutate: () => setNotes([]),
    onSettled: refreshComparisons,
  });
  const stop = () => action.mutate(() => call("stopComparison", id));
  const discard = () => action.mutate(() => call("discardComparison", id).then(setNotes));
  const restore = ({ number }: ComparisonEntry) =>
    action.mutate(() => call("restoreEntry", { id, entry: `${number}` }));
  const shown = entries.find(({ number }) => number === diffOf);

  const aside =
    status === "running" ? (
      <Button disabled={action.isPending} onClick={stop}>
        <Square className="size-3! fill-current" /> Stop all
      </Button>
    ) : (
      <>
        {entries.some(({ putAway, path }) => path && !putAway) && (
          <Button
            title="Merges nothing, and removes the worktrees. Each can be restored."
            disabled={action.isPending}
            onClick={discard}
          >
            Discard all
          </Button>
        )}
        <Button onClick={() => runAgain(comparison)}>Run again…</Button>
        <IconButton label="Delete this comparison" className="-mr-1.5" onClick={() => setDeleting(true)}>
          <Trash2 />
        </IconButton>
      </>
    );
  return (
    <Screen title={comparison.prompt} lead={back} aside={aside}>
      <div className="max-h-[50%] shrink-0 overflow-y-auto px-4 pt-2 pb-1">
        <p className="truncate text-xs text-muted">
          {replayOf ? "A replay in" : "In"} {folderName(root)} ·{" "}
          {checkCommand ? (
            <>
              Judged by <code className="text-ink">{visible(checkCommand)}</code>
            </>
          ) : (
            "No check was given, so you judge the results yourself."
          )}
        </p>
        <Results
          entries={entries}
          diffOf={diffOf}
          busy={action.isPending}
          onDiff={({ number }) => setDiffOf(number === diffOf ? undefined : number)}
          onPick={setPicking}
          onRestore={restore}
        />
        <div role="status" className="text-xs whitespace-pre-wrap wrap-anywhere *:pb-1">
          {action.error && <p className="text-bad">{messageOf(action.error)}</p>}
          {notes.length > 0 && <p className="text-muted">{notes.join("\n")}</p>}
        </div>
      </div>
      {shown ? (
        <section aria-label="Diff" className="flex min-h-0 flex-1 flex-col border-t">
          <div className="flex h-9 shrink-0 items-center justify-between border-b bg-panel pr-1.5 pl-4">
            <EntryName entry={shown} />
            <IconButton label="Close the diff" onClick={() => setDiffOf(undefined)}>
              <X />
            </IconButton>
          </div>
          <DiffView key={shown.sessionId} scope={{ sessionId: shown.sessionId }} readOnly />
        </section>
      ) : (
        <div className="flex min-h-0 flex-1 divide-x overflow-x-auto border-t">
          {entries.map((entry) => (
            <Column key={entry.number} entry={entry} />
          ))}
        </div>
      )}
      <NextRequest entries={entries} />
      {deleting && <DeleteComparison id={id} onClose={() => setDeleting(false)} />}
      {picking && (
        <PickDialog
          comparison={comparison}
          entry={picking}
          onClose={(notes) => {
            setPicking(undefined);
            setNotes(notes);
          }}
        />
      )}
    </Screen>
  );
}
