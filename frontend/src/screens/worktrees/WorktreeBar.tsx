import { useMutation } from "@tanstack/react-query";
import { GitBranch, List, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import type { ChatSettings, Worktree } from "../../api/types";
import { Button, IconButton } from "../../components/Button";
import { useMachine } from "../../shell/machine";
import { navigate, remember } from "../../shell/memory";
import { setNewChatSettings } from "../chat/settings";
import { factsOf, refOf, refreshWorktrees, useCheckout, useNeighbours } from "./queries";
import { useWorktreeDialogs } from "./useWorktreeDialogs";

interface Props {
  sessionId: string;
  settings: ChatSettings;
  running: boolean;
}

/** Shows a chat's worktree with what can be done to it, and warns if another run shares its files. */
export function WorktreeBar({ sessionId, settings, running }: Props) {
  const checkout = useCheckout(settings.dir, running);
  const isShared = useNeighbours(settings.dir, sessionId).length > 0;
  const startInWorktree = () => {
    setNewChatSettings(settings);
    remember("worktree.new", { withChanges: false });
    navigate({ screen: "chat" });
  };
  return (
    <>
      {isShared && (
        <SharedWarning>
          {checkout?.repository && (
            <Button look="quiet" onClick={startInWorktree}>
              New chat in a worktree
            </Button>
          )}
        </SharedWarning>
      )}
      {checkout?.worktree && <Bar tree={checkout.worktree} running={running} />}
    </>
  );
}

export function SharedWarning({ children }: { children: ReactNode }) {
  return (
    <div role="status" className="flex min-h-7 shrink-0 items-center gap-2 pr-1.5 pl-3.5 text-xs">
      <TriangleAlert className="text-warn" />
      <p className="min-w-0 flex-1">Another run is live in this folder. The two can overwrite each other.</p>
      {children}
    </div>
  );
}

function stateOf(tree: Worktree) {
  if (tree.deletedOutside) return "deleted outside Paddock; a message restores only its commits";
  return tree.removedAt ? "removed; a message restores it" : factsOf(tree);
}

function Bar({ tree, running }: { tree: Worktree; running: boolean }) {
  const machine = useMachine();
  const { open, dialog } = useWorktreeDialogs();
  const restore = useMutation({
    mutationFn: () => call("restoreWorktree", refOf(tree), machine).then(refreshWorktrees).then(refreshSaved),
  });
  const action = (label: string, kind: "merge" | "pullRequest" | "remove") => (
    <Button look="quiet" disabled={running} onClick={() => open({ kind, tree })}>
      {label}
    </Button>
  );
  return (
    <section aria-label="Worktree" className="-mb-1 flex shrink-0 items-center pr-1.5 pl-3.5 text-xs">
      <GitBranch className={tree.removedAt ? "text-muted" : "text-accent"} />
      <p title={tree.path} className="min-w-0 flex-1 truncate px-2">
        <span className="font-medium">{tree.branch || tree.name}</span>
        {!running && <span className="ml-2 text-muted">{stateOf(tree)}</span>}
      </p>
      {tree.removedAt ? (
        <Button look="quiet" disabled={restore.isPending} onClick={() => void restore.mutateAsync()}>
          Restore
        </Button>
      ) : (
        <>
          {action("Merge", "merge")}
          {action("Pull request", "pullRequest")}
          {action("Remove", "remove")}
        </>
      )}
      <IconButton label="All worktrees" onClick={() => open({ kind: "list", dir: tree.path })}>
        <List />
      </IconButton>
      {dialog}
    </section>
  );
}
