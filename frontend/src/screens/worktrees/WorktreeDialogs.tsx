import { useState } from "react";
import type { Worktree } from "../../api/types";
import { ListDialog } from "./ListDialog";
import { MergeDialog } from "./MergeDialog";
import { PullRequestDialog } from "./PullRequestDialog";
import { PurgeDialog, RemoveDialog } from "./RemoveDialog";

export type Step =
  { kind: "list"; dir: string } | { kind: "merge" | "pullRequest" | "remove" | "purge"; tree: Worktree };

/** Shows one dialog at a time. One that was opened from the list goes back to it. */
export default function WorktreeDialogs({ first, onClose }: { first: Step; onClose: () => void }) {
  const [step, setStep] = useState(first);
  const back = first.kind === "list" ? () => setStep(first) : onClose;
  switch (step.kind) {
    case "list":
      return <ListDialog dir={step.dir} onStep={setStep} onClose={onClose} />;
    case "merge":
      return <MergeDialog tree={step.tree} onClose={back} onRemove={() => setStep({ ...step, kind: "remove" })} />;
    case "pullRequest":
      return <PullRequestDialog tree={step.tree} onClose={back} />;
    case "remove":
      return <RemoveDialog tree={step.tree} onClose={back} />;
    case "purge":
      return <PurgeDialog tree={step.tree} onClose={back} />;
  }
}
