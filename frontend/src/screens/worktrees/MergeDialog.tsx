import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../../api/bridge";
import type { Merged, Worktree, WorktreeConflict, WorktreeRef } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Loading } from "../../components/states";
import { formatCount } from "../../format";
import { useMachine } from "../../shell/machine";
import { navigate } from "../../shell/memory";
import { MessageField, Notes, Paths, Problem } from "./parts";
import { refOf, refreshWorktrees } from "./queries";

interface Props {
  tree: Worktree;
  onClose: () => void;
  onRemove: () => void;
}

export function MergeDialog({ tree, onClose, onRemove }: Props) {
  const machine = useMachine();
  const ref = refOf(tree);
  const [message, setMessage] = useState("");
  const preview = useQuery({
    queryKey: ["mergePreview", ref, machine],
    queryFn: () => call("previewWorktreeMerge", ref, machine),
    gcTime: 0,
  });
  const merge = useMutation({
    mutationFn: () => call("mergeWorktree", { ...ref, message }, machine),
    onSettled: refreshWorktrees,
  });
  const { conflict, merged } = merge.data ?? preview.data ?? {};
  if (conflict) return <Conflict worktree={ref} conflict={conflict} onClose={onClose} />;
  if (merged && (merge.isSuccess || merged.files.length === 0)) {
    return <Done merged={merged} onClose={onClose} onRemove={onRemove} />;
  }
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="primary" disabled={!merged || merge.isPending} onClick={() => merge.mutate()}>
        {merge.isPending ? "Merging…" : "Merge now"}
      </Button>
    </>
  );
  const title = merged ? `Merge “${tree.name}” into ${merged.into}?` : `Merge “${tree.name}”`;
  const description = merged?.uncommitted
    ? "Its work builds on your uncommitted changes, so it joins them in your files. Nothing is committed."
    : "Its work is committed and merged. Your own uncommitted changes stay.";
  return (
    <Dialog title={title} description={description} onDismiss={onClose} actions={actions}>
      {preview.isPending && <Loading rows={2} />}
      <Paths label="Files to merge" paths={merged?.files ?? []} />
      {merged && tree.dirty && !merged.uncommitted && <MessageField value={message} onChange={setMessage} />}
      <Notes notes={merged?.notes} />
      <Problem error={merge.error ?? preview.error} />
    </Dialog>
  );
}

function Done({ merged, onClose, onRemove }: Omit<Props, "tree"> & { merged: Merged }) {
  const { files, into, uncommitted, notes } = merged;
  const where = uncommitted ? "your working files, uncommitted" : into;
  const actions = (
    <>
      <Button onClick={onClose}>Keep the worktree</Button>
      <Button look="primary" onClick={onRemove}>
        Remove the worktree…
      </Button>
    </>
  );
  return (
    <Dialog
      title={files.length > 0 ? "Merged" : "Nothing to merge"}
      description={
        files.length > 0 ? `${formatCount(files.length, "file")} went into ${where}.` : `${into} has all of its work.`
      }
      onDismiss={onClose}
      actions={actions}
    >
      <Notes notes={notes} />
    </Dialog>
  );
}

interface ConflictProps {
  worktree: WorktreeRef;
  conflict: WorktreeConflict;
  onClose: () => void;
}

export function Conflict({ worktree, conflict, onClose }: ConflictProps) {
  const machine = useMachine();
  const resolve = useMutation({
    mutationFn: () => call("resolveWorktree", { ...worktree, machine }),
    onSuccess: (sessionId) => {
      onClose();
      if (sessionId) navigate({ screen: "chat", sessionId });
    },
  });
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="primary" disabled={resolve.isPending} onClick={() => resolve.mutate()}>
        Let the agent resolve it
      </Button>
    </>
  );
  let cause = "These files conflict with newer commits.";
  if (conflict.uncommitted) cause = "These files conflict with the files in your checkout.";
  if (conflict.unresolved) cause = "These files still have conflict markers.";
  return (
    <Dialog
      title="Nothing was merged"
      description={`${cause} The agent can resolve that in the worktree. Merge again when it has finished.`}
      onDismiss={onClose}
      actions={actions}
    >
      <Paths label="Files in conflict" paths={conflict.files} />
      <Problem error={resolve.error} />
    </Dialog>
  );
}
