import { useMutation, useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { call } from "../../api/bridge";
import type { Worktree } from "../../api/types";
import { Button, IconButton } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { NamedRow } from "../../components/Rows";
import { Loading } from "../../components/states";
import { formatBytes, formatWhen } from "../../format";
import { useMachine } from "../../shell/machine";
import { navigate } from "../../shell/memory";
import { Problem } from "./parts";
import { factsOf, refOf, refreshWorktrees } from "./queries";
import type { Step } from "./WorktreeDialogs";

interface Props {
  dir: string;
  onStep: (step: Step) => void;
  onClose: () => void;
}

export function ListDialog({ dir, onStep, onClose }: Props) {
  const machine = useMachine();
  const trees = useQuery({
    queryKey: ["worktrees", "list", dir, machine],
    queryFn: () => call("worktrees", dir, machine),
    gcTime: 0,
  });
  const restore = useMutation({
    mutationFn: (tree: Worktree) => call("restoreWorktree", refOf(tree), machine).then(refreshWorktrees),
  });
  const openChat = useMutation({
    mutationFn: async (tree: Worktree) => {
      const sessionId = await call("worktreeSession", tree, machine);
      if (!sessionId) throw new Error(`No session has worked in ${tree.name}.`);
      onClose();
      navigate({ screen: "chat", sessionId });
    },
  });
  const total = trees.data?.reduce((sum, tree) => sum + tree.sizeBytes, 0) ?? 0;
  const description = trees.data?.length
    ? `The worktrees that Paddock made for this repository take ${formatBytes(total)} on disk.`
    : "The worktrees that Paddock made for this repository.";
  return (
    <Dialog
      wide
      title="Worktrees"
      description={description}
      onDismiss={onClose}
      actions={<Button onClick={onClose}>Close</Button>}
    >
      {trees.isPending && <Loading rows={2} />}
      {trees.data?.length === 0 && <p>There are none yet. Turn on “Worktree” in a new chat to get one.</p>}
      <ul className="divide-y rounded-lg border *:py-2 *:pr-2 *:pl-4 empty:hidden">
        {trees.data?.map((tree) => (
          <NamedRow key={tree.id} name={tree.name} facts={rowFacts(tree)}>
            {tree.removedAt ? (
              <>
                <Button look="quiet" disabled={restore.isPending} onClick={() => restore.mutate(tree)}>
                  Restore
                </Button>
                <IconButton label={`Delete ${tree.name} for good`} onClick={() => onStep({ kind: "purge", tree })}>
                  <Trash2 />
                </IconButton>
              </>
            ) : (
              <>
                <Button look="quiet" onClick={() => openChat.mutate(tree)}>
                  Open chat
                </Button>
                <Button look="quiet" disabled={tree.running} onClick={() => onStep({ kind: "merge", tree })}>
                  Merge…
                </Button>
                <IconButton
                  label={`Remove ${tree.name}`}
                  disabled={tree.running}
                  onClick={() => onStep({ kind: "remove", tree })}
                >
                  <Trash2 />
                </IconButton>
              </>
            )}
          </NamedRow>
        ))}
      </ul>
      <Problem error={trees.error ?? restore.error ?? openChat.error} />
    </Dialog>
  );
}

const rowFacts = (tree: Worktree) => [
  formatBytes(tree.sizeBytes),
  tree.removedAt ? `removed ${formatWhen(tree.removedAt)}` : tree.branch,
  factsOf(tree),
];
