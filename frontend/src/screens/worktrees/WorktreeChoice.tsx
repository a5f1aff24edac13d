import { List } from "lucide-react";
import type { NewWorktree } from "../../api/types";
import { Button, IconButton } from "../../components/Button";
import { remember, useMemory } from "../../shell/memory";
import { useCheckout, useNeighbours } from "./queries";
import { useWorktreeDialogs } from "./useWorktreeDialogs";
import { SharedWarning } from "./WorktreeBar";

/** Returns the worktree that a new chat in the folder is to get, if any. */
export function useNewWorktree(dir: string) {
  const wanted = useMemory((memory) => memory["worktree.new"]);
  // Until the folder is known to be no repository, a quick message must not land in the checkout itself.
  return useCheckout(dir)?.repository === false || !dir ? undefined : wanted;
}

const choose = (wanted?: NewWorktree) => remember("worktree.new", wanted);

/** Offers a new chat a worktree of its own, and suggests one if another run is in its folder. */
export function WorktreeChoice({ dir }: { dir: string }) {
  const isRepository = useCheckout(dir)?.repository;
  const wanted = useNewWorktree(dir);
  const isShared = useNeighbours(dir).length > 0;
  const { open, dialog } = useWorktreeDialogs();
  return (
    <>
      {isShared && !wanted && (
        <SharedWarning>
          {isRepository && (
            <Button look="quiet" onClick={() => choose({ withChanges: false })}>
              Use a worktree
            </Button>
          )}
        </SharedWarning>
      )}
      {isRepository && (
        <div className="mb-1 flex items-center gap-4 pr-1.5 pl-3.5 text-xs">
          <Toggle label="Worktree" on={!!wanted} onChange={(on) => choose(on ? { withChanges: false } : undefined)} />
          {wanted && (
            <Toggle
              label="With uncommitted changes"
              on={wanted.withChanges}
              onChange={(withChanges) => choose({ withChanges })}
            />
          )}
          <p className="min-w-0 flex-1 truncate text-muted">{wanted && "It works in its own copy, on a new branch."}</p>
          <IconButton label="All worktrees" onClick={() => open({ kind: "list", dir })}>
            <List />
          </IconButton>
        </div>
      )}
      {dialog}
    </>
  );
}

function Toggle({ label, on, onChange }: { label: string; on: boolean; onChange: (on: boolean) => void }) {
  return (
    <label className="flex shrink-0 items-center gap-1.5 select-none">
      <input
        type="checkbox"
        className="accent-accent"
        checked={on}
        onChange={({ target }) => onChange(target.checked)}
      />
      {label}
    </label>
  );
}
