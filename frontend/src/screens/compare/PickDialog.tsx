import { useMutation, useQuery } from "@tanstack/react-query";
import { call, messageOf } from "../../api/bridge";
import type { Comparison, ComparisonEntry } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Loading } from "../../components/states";
import { folderName, visible } from "../../format";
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
  const error = pick.error ?? preview.error;
  const others = comparison.status === "running" ? "The other entries are stopped. " : "";
  return (
    <Dialog
      title={`Merge the work of ${name} into “${folderName(comparison.root)}”?`}
      description={`${others}The worktrees are then removed, and each can be restored. A conflict changes nothing.`}
      onDismiss={() => onClose([])}
      actions={
        <>
          <Button onClick={() => onClose([])}>Cancel</Button>
          <Button look="primary" disabled={pick.isPending || !preview.isSuccess} onClick={() => pick.mutate()}>
            Merge
          </Button>
        </>
      }
    >
      {preview.isPending && <Loading rows={1} />}
      {preview.data && (
        <p tabIndex={0} className="code max-h-40 shrink-0 overflow-y-auto rounded-lg border bg-panel">
          {visible(preview.data.join("\n")) || "No file would change."}
        </p>
      )}
      {entry.check && !hasPassed(entry) && <p className="text-warn">It has not passed the check.</p>}
      {entry.testsChanged.length > 0 && (
        <p className="text-warn wrap-anywhere">
          It changed the tests or the check: {visible(entry.testsChanged.slice(0, 10).join(", "))}
        </p>
      )}
      {error && (
        <p role="alert" className="whitespace-pre-wrap text-bad wrap-anywhere">
          {messageOf(error)}
        </p>
      )}
    </Dialog>
  );
}
