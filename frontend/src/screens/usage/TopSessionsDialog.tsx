import { useQuery } from "@tanstack/react-query";
import { call, messageOf } from "../../api/bridge";
import type { Scope, TopSessions } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { formatCount, formatSpent, tokensOf } from "../../format";
import { navigate } from "../../shell/memory";
import { Shares } from "./Shares";

/** One day, week, month, model, project or runtime. */
export interface Slice {
  by: string;
  key: string;
  name: string;
}

/** Lists the sessions behind a bar, each with its share of that bar alone. */
export function TopSessionsDialog({ scope, slice, onClose }: { scope: Scope; slice: Slice; onClose: () => void }) {
  const { by, key, name } = slice;
  const { data, error } = useQuery({
    queryKey: ["usage", "topSessions", scope, by, key],
    queryFn: () => call("topSessions", { ...scope, by, key }),
  });
  return (
    <Dialog
      wide
      title={name || "Unknown"}
      description={error ? messageOf(error) : data ? summary(data) : "Adding up…"}
      onDismiss={onClose}
      actions={<Button onClick={onClose}>Close</Button>}
    >
      <Shares
        rows={data?.rows ?? []}
        nameOf={(row) => row.title ?? "Untitled"}
        onPick={(row) => navigate({ screen: "history", sessionId: row.key })}
      />
    </Dialog>
  );
}

function summary({ count, rows, total }: TopSessions) {
  const facts = [formatCount(count, "session"), formatCount(tokensOf(total), "token"), formatSpent(total)];
  return facts.join(" · ") + (count > rows.length ? `. These ${rows.length} used most.` : "");
}
