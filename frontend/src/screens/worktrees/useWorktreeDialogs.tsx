import { lazy, Suspense, useState } from "react";
import type { Step } from "./WorktreeDialogs";

const WorktreeDialogs = lazy(() => import("./WorktreeDialogs"));

/** Gives a function that opens a dialog about worktrees, and the element that shows it. */
export function useWorktreeDialogs() {
  const [first, open] = useState<Step>();
  const dialog = first && (
    <Suspense>
      <WorktreeDialogs first={first} onClose={() => open(undefined)} />
    </Suspense>
  );
  return { open, dialog };
}
