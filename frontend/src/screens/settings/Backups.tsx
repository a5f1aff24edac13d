import { useMutation } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import { queryClient } from "../../api/queries";
import type { Restored } from "../../api/types";
import { Button } from "../../components/Button";
import { useShortPath } from "../../shell/startup";
import { ErrorNote } from "./ErrorNote";
import { ReportList, titlesOf } from "./ReportList";

export function Backups({ onRestored }: { onRestored: () => void }) {
  const shortPath = useShortPath();
  const backup = useMutation({ mutationFn: () => call("backUp", null) });
  const restore = useMutation({
    mutationFn: () => call("restore", null),
    onSuccess: () => {
      void queryClient.invalidateQueries();
      onRestored();
    },
  });
  const busy = backup.isPending || restore.isPending;
  const error = backup.error ?? restore.error;
  const start = (action: () => void) => () => {
    backup.reset();
    restore.reset();
    action();
  };
  return (
    <div className="space-y-3">
      <p className="text-muted">
        A backup is one file with your sessions, saved things and settings, and no key. Restoring it only adds to what
        is here, so it also moves your history to another machine.
      </p>
      <div className="flex gap-2">
        <Button disabled={busy} onClick={start(backup.mutate)}>
          {backup.isPending ? "Backing up…" : "Back up…"}
        </Button>
        <Button disabled={busy} onClick={start(restore.mutate)}>
          {restore.isPending ? "Restoring…" : "Restore…"}
        </Button>
      </div>
      <ErrorNote error={error} />
      {backup.data && (
        <p role="status" className="wrap-anywhere">
          Wrote {shortPath(backup.data.path)}. Sessions: {backup.data.sessions}. {backup.data.warning}
        </p>
      )}
      {restore.data && <RestoreReport restored={restore.data} />}
    </div>
  );
}

function RestoreReport({ restored }: { restored: Restored }) {
  return (
    <div role="status" className="space-y-2">
      <p>
        New sessions: {restored.newSessions}. Sessions with new messages: {restored.extendedSessions}.
      </p>
      <ReportList heading="These had been deleted here, and are back" items={titlesOf(restored.undeleted)} />
      <ReportList heading="Added" items={restored.added} />
      <ReportList heading="Different in the backup, and kept as they are here" items={restored.differing} />
      <ReportList heading="The backup’s names for sessions that keep their own" items={titlesOf(restored.otherNames)} />
      <ReportList heading="Left out, for you to set again if you want them here" items={restored.leftOut} />
    </div>
  );
}
