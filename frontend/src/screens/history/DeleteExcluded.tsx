import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { call, messageOf } from "../../api/bridge";
import { refreshHistory } from "../../api/queries";
import type { Exclusion } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { formatCount } from "../../format";
import { useRuntimeName } from "../../shell/startup";

interface Props {
  /** The runtime or folder that has just been excluded. */
  what: string;
  sessions: number;
  onDeleted: () => void;
}

/** Offers to delete what is stored from an excluded source, and asks first. */
export function DeleteExcluded({ what, sessions, onDeleted }: Props) {
  const name = useRuntimeName()(what);
  const [asking, setAsking] = useState<Exclusion>();
  // They are counted again, since the agent may have deleted more in the meantime.
  const ask = () => call("excludeSource", what).then(setAsking);
  const remove = useMutation({
    mutationFn: () => call("deleteExcluded", what),
    onSuccess: onDeleted,
    onSettled: refreshHistory,
  });
  return (
    <div role="status" className="flex items-center gap-3 rounded-lg border bg-panel py-2 pr-2 pl-3">
      <span className="flex-1 wrap-anywhere">
        Paddock still keeps {formatCount(sessions, "session")} from {name}.
      </span>
      <Button onClick={() => void ask()}>Delete from Paddock…</Button>
      {asking && (
        <Dialog
          title={`Delete ${formatCount(asking.sessions, "session")} from ${name}?`}
          description={consequence(asking)}
          onDismiss={() => setAsking(undefined)}
          actions={
            <>
              <Button onClick={() => setAsking(undefined)}>Cancel</Button>
              <Button look="danger" disabled={remove.isPending} onClick={() => remove.mutate()}>
                Delete {formatCount(asking.sessions, "session")}
              </Button>
            </>
          }
        >
          {remove.error && (
            <p role="alert" className="text-bad wrap-anywhere">
              {messageOf(remove.error)}
            </p>
          )}
        </Dialog>
      )}
    </div>
  );
}

function consequence({ sessions, irreplaceable }: Exclusion) {
  const marks = "Names and stars are lost.";
  if (irreplaceable === 0) {
    return `The agents still have all of them, so including the source again brings them back. ${marks}`;
  }
  const lost = `${formatCount(irreplaceable, "session")} can never come back: Paddock has the only whole copy.`;
  return irreplaceable === sessions ? lost : `${lost} The rest come back if you include the source again. ${marks}`;
}
