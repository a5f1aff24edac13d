import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import type { PullRequest, Worktree } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Loading } from "../../components/states";
import { useMachine } from "../../shell/machine";
import { MessageField, Notes, Paths, Problem } from "./parts";
import { refOf, refreshWorktrees } from "./queries";

export function PullRequestDialog({ tree, onClose }: { tree: Worktree; onClose: () => void }) {
  const machine = useMachine();
  const ref = refOf(tree);
  const [message, setMessage] = useState("");
  const preview = useQuery({
    queryKey: ["pullRequestPreview", ref, machine],
    queryFn: () => call("previewPullRequest", ref, machine),
    gcTime: 0,
  });
  const planned = preview.data;
  const open = useMutation({
    mutationFn: async () => {
      if (planned?.needsTrust) await call("trustFolder", planned.needsTrust, machine).then(refreshSaved);
      return call("openPullRequest", { ...ref, message }, machine);
    },
    onSettled: refreshWorktrees,
  });
  if (open.data) return <Opened request={open.data} onClose={onClose} />;
  const label = planned?.needsTrust ? "Trust and push" : "Push and open";
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="primary" disabled={!planned || open.isPending} onClick={() => open.mutate()}>
        {open.isPending ? "Pushing…" : label}
      </Button>
    </>
  );
  return (
    <Dialog
      title={`Open a pull request for “${tree.name}”?`}
      description={`All of its work is committed, and ${tree.branch} is pushed to ${planned?.remote ?? "the remote"}.`}
      onDismiss={onClose}
      actions={actions}
    >
      {preview.isPending && <Loading rows={2} />}
      <Paths label="Files to push" paths={planned?.files ?? []} />
      {planned && tree.dirty && <MessageField value={message} onChange={setMessage} />}
      {planned?.needsTrust && (
        <p className="wrap-anywhere">
          A push runs the repository’s hooks and helpers, so it needs your trust in {planned.needsTrust}.
        </p>
      )}
      <Notes notes={planned?.notes} />
      <Problem error={open.error ?? preview.error} />
    </Dialog>
  );
}

function Opened({ request, onClose }: { request: PullRequest; onClose: () => void }) {
  const { url, branch, remote, notes } = request;
  const actions = (
    <>
      <Button onClick={onClose}>Close</Button>
      {url && (
        <Button look="primary" onClick={() => void call("openLink", url).then(onClose)}>
          Open in the browser
        </Button>
      )}
    </>
  );
  return (
    <Dialog
      title={url ? "The pull request is open" : "Pushed"}
      description={`${branch} is on ${remote}.`}
      onDismiss={onClose}
      actions={actions}
    >
      {url && <p className="code rounded-lg border bg-panel">{url}</p>}
      <Notes notes={notes} />
    </Dialog>
  );
}
