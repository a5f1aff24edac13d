import { useMutation, useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import type { Comparison, ComparisonEntry } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Loading } from "../../components/states";
import { folderName, visible } from "../../format";
import { locationOf, MachineContext, withMachine } from "../../shell/machine";
import { Conflict } from "../worktrees/MergeDialog";
import { Paths, Problem } from "../worktrees/parts";
import { refreshComparisons } from "./queries";
import { useEntryName } from "./Result";
import { hasPassed } from "./words";

interface Props {
  comparison: Comparison;
  entry: ComparisonEntry;
  /** It is given what the user should know of the merge. */
  onClose: (notes: string[]) => void;
}

export function PickDialog({ comparison, entry, onClose }: Props) {
  const name = useEntryName()(entry);
  const ref = { id: comparison.id, entry: `${entry.number}` };
  const preview = useQuery({ queryKey: ["pick", ref], queryFn: () => call("previewPick", ref), gcTime: 0 });
  const pick = useMutation({
    mutationFn: () => call("pickEntry", ref),
    onSuccess: ({ summary, kept }) => onClose([summary, ...kept]),
    onSettled: refreshComparisons,
  });
  const { conflict, merged } = preview.data ?? {};
  if (conflict) {
    const worktree = { dir: entry.machine ? locationOf(entry.path).dir : entry.path, name: entry.worktree };
    return (
      <MachineContext value={entry.machine ?? ""}>
        <Conflict worktree={worktree} conflict={conflict} onClose={() => onClose([])} />
      </MachineContext>
    );
  }
  const description = [
    comparison.status === "running" && "The other entries are stopped.",
    merged?.uncommitted
      ? "Its work joins your uncommitted changes, and nothing is committed."
      : "Its work is committed and merged.",
    "The worktrees are then removed, and each can be restored.",
  ];
  return (
    <Dialog
      title={`Merge the work of ${name} into ${merged?.into ?? withMachine(folderName(comparison.root), entry.machine)}?`}
      description={description.filter(Boolean).join(" ")}
      onDismiss={() => onClose([])}
      actions={
        <>
          <Button onClick={() => onClose([])}>Cancel</Button>
          <Button look="primary" disabled={pick.isPending || !merged} onClick={() => pick.mutate()}>
            Merge
          </Button>
        </>
      }
    >
      {preview.isPending && <Loading rows={1} />}
      <Paths label="Files to merge" paths={merged?.files ?? []} />
      {merged?.files.length === 0 && <p className="text-muted">No file would change.</p>}
      {entry.check && !hasPassed(entry) && <p className="text-warn">It has not passed the check.</p>}
      {entry.check && entry.continued && <p className="text-warn">The check has not judged its later turns.</p>}
      {entry.testsChanged.length > 0 && (
        <p className="text-warn wrap-anywhere">
          It changed the tests or the check: {visible(entry.testsChanged.slice(0, 10).join(", "))}
        </p>
      )}
      <Problem error={pick.error ?? preview.error} />
    </Dialog>
  );
}
