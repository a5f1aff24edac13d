import { useMutation } from "@tanstack/react-query";
import { call, messageOf } from "../../api/bridge";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { navigate } from "../../shell/memory";
import { refreshComparisons } from "./queries";

export function DeleteComparison({ id, onClose }: { id: string; onClose: () => void }) {
  const deletion = useMutation({
    mutationFn: () => call("deleteComparison", id),
    onSuccess: () => navigate({ screen: "compare" }),
    onSettled: () => void refreshComparisons(),
  });
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="danger" disabled={deletion.isPending} onClick={() => deletion.mutate()}>
        Delete
      </Button>
    </>
  );
  return (
    <Dialog
      title="Delete this comparison?"
      description="Its results leave the scoreboard, and its worktrees are removed. Its sessions stay in History."
      onDismiss={onClose}
      actions={actions}
    >
      {deletion.error && (
        <p role="alert" className="whitespace-pre-wrap text-bad wrap-anywhere">
          {messageOf(deletion.error)}
        </p>
      )}
    </Dialog>
  );
}
