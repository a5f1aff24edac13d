import { useMutation, useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import type { Worktree } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { useMachine } from "../../shell/machine";
import { Paths, Problem } from "./parts";
import { factsOf, refOf, refreshWorktrees } from "./queries";

interface Props {
  tree: Worktree;
  onClose: () => void;
}

export function RemoveDialog({ tree, onClose }: Props) {
  const machine = useMachine();
  const ref = refOf(tree);
  const preview = useQuery({
    queryKey: ["removalPreview", ref, machine],
    queryFn: () => call("previewWorktreeRemoval", ref, machine),
    gcTime: 0,
  });
  const remove = useMutation({
    mutationFn: () => call("removeWorktree", ref, machine).then(refreshWorktrees),
    onSuccess: onClose,
  });
  const dropped = preview.data?.dropped ?? [];
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="danger" disabled={!preview.data || remove.isPending} onClick={() => remove.mutate()}>
        {remove.isPending ? "Removing…" : "Remove worktree"}
      </Button>
    </>
  );
  return (
    <Dialog
      title={`Remove “${tree.name}”?`}
      description="A snapshot is taken first, so you can restore it with its files and commits."
      onDismiss={onClose}
      actions={actions}
    >
      {preview.data && <p>It has {factsOf(preview.data.worktree)}.</p>}
      {dropped.length > 0 && <p>Dependencies and caches are not kept:</p>}
      <Paths label="Not kept" paths={dropped} />
      <Problem error={remove.error ?? preview.error} />
    </Dialog>
  );
}

export function PurgeDialog({ tree, onClose }: Props) {
  const machine = useMachine();
  const purge = useMutation({
    mutationFn: () => call("purgeWorktree", refOf(tree), machine).then(refreshWorktrees),
    onSuccess: onClose,
  });
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="danger" disabled={purge.isPending} onClick={() => purge.mutate()}>
        Delete for good
      </Button>
    </>
  );
  return (
    <Dialog
      title={`Delete “${tree.name}” for good?`}
      description="It can’t be restored afterwards. A branch with unmerged commits stays, and so do its sessions."
      onDismiss={onClose}
      actions={actions}
    >
      <Problem error={purge.error} />
    </Dialog>
  );
}
