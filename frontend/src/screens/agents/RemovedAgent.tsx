import { useState } from "react";
import { useAgents } from "../../api/queries";
import type { Session } from "../../api/types";
import { Button } from "../../components/Button";
import { HandoffDialog } from "../history/HandoffDialog";

/** Says how a chat can go on, if its saved agent has been removed. */
export function RemovedAgent({ session, agent }: { session: Session; agent?: string }) {
  const [open, setOpen] = useState(false);
  const agents = useAgents().data;
  if (!agent || !agents || agents.some(({ definition }) => definition.name?.toLowerCase() === agent.toLowerCase())) {
    return null;
  }
  return (
    <div className="flex items-center gap-3 rounded-xl border bg-panel py-2 pr-2 pl-3.5">
      <p className="flex-1 wrap-anywhere">
        The agent “{agent}” was removed. To go on, hand this chat to another agent, or save one of that name again.
      </p>
      <Button look="primary" onClick={() => setOpen(true)}>
        Hand over
      </Button>
      {open && <HandoffDialog session={session} onClose={() => setOpen(false)} />}
    </div>
  );
}
