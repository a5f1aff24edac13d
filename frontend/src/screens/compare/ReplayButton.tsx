import { Columns3 } from "lucide-react";
import { IconButton } from "../../components/Button";
import { navigate } from "../../shell/memory";

/** A turn that was only imported has no snapshot to start from, and so no button. */
export function ReplayButton({ runId }: { runId: string }) {
  if (!/:run\d+$/.test(runId)) return null;
  return (
    <IconButton label="Replay with…" onClick={() => navigate({ screen: "compare", replayOf: runId })}>
      <Columns3 />
    </IconButton>
  );
}
