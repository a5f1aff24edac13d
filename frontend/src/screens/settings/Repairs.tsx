import { useMutation } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import { queryClient } from "../../api/queries";
import type { Repair } from "../../api/types";
import { Button } from "../../components/Button";
import { useShortPath } from "../../shell/startup";
import { ErrorNote } from "./ErrorNote";
import { ReportList, titlesOf } from "./ReportList";

export function Repairs() {
  const check = useMutation({ mutationFn: () => call("checkStore", null) });
  const repair = useMutation({
    mutationFn: () => call("repairStore", null),
    onSuccess: () => {
      check.reset();
      void queryClient.invalidateQueries();
    },
  });
  const error = check.error ?? repair.error;
  const startCheck = () => {
    repair.reset();
    check.mutate();
  };
  return (
    <div className="space-y-3">
      <p className="text-muted">A check reads all of Paddock’s database, and changes nothing.</p>
      <Button disabled={check.isPending || repair.isPending} onClick={startCheck}>
        {check.isPending ? "Checking…" : "Check for damage"}
      </Button>
      {check.data?.length === 0 && <p role="status">No damage was found.</p>}
      {check.data && check.data.length > 0 && (
        <div role="status" className="space-y-2">
          <ReportList heading="The database is damaged" items={check.data} />
          <p>A repair saves all that can be read, says what was lost, and keeps the damaged file.</p>
          <Button look="primary" disabled={repair.isPending} onClick={() => repair.mutate()}>
            {repair.isPending ? "Repairing…" : "Repair"}
          </Button>
        </div>
      )}
      <ErrorNote error={error} />
      {repair.data && <RepairReport repair={repair.data} />}
    </div>
  );
}

function RepairReport({ repair }: { repair: Repair }) {
  const shortPath = useShortPath();
  return (
    <div role="status" className="space-y-2">
      <p className="wrap-anywhere">
        Repaired. Sessions: {repair.sessions}. The damaged file is kept as {shortPath(repair.kept)}.
      </p>
      <ReportList heading="Some of these may be lost" items={repair.lost} />
      <ReportList heading="These sessions have lost something" items={titlesOf(repair.incomplete)} />
      <p>
        {repair.lost.length === 0
          ? "Nothing was lost."
          : "What the agents still have comes back by itself. Restore a backup for the rest."}
      </p>
    </div>
  );
}
