import { useState } from "react";
import type { Session } from "../../api/types";
import { Button } from "../../components/Button";
import type { Message } from "../../thread/fold";
import { HandoffDialog } from "./HandoffDialog";

/** Offers a handoff if the latest message ended at a rate limit. */
export function LimitOffer({ session, last }: { session: Session; last?: Message }) {
  const [open, setOpen] = useState(false);
  if (last?.role !== "assistant" || !last.parts.some((part) => part.type === "error" && part.code === "RATE_LIMIT")) {
    return null;
  }
  return (
    <div className="flex items-center gap-3 rounded-xl border bg-panel py-2 pr-2 pl-3.5">
      <p className="flex-1">This agent has hit a limit. Another one can go on from here.</p>
      <Button look="primary" onClick={() => setOpen(true)}>
        Hand over
      </Button>
      {open && <HandoffDialog session={session} onClose={() => setOpen(false)} />}
    </div>
  );
}
