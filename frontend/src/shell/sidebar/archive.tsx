import { useEffect } from "react";
import { create } from "zustand";
import { call } from "../../api/bridge";
import { refreshSessions } from "../../api/queries";
import type { Session } from "../../api/types";
import { Button } from "../../components/Button";

/** The session that was archived last, for as long as that can be undone here. */
const useArchived = create<{ session?: Session }>(() => ({}));

const undoMilliseconds = 10_000;

export async function setArchived(session: Session, archived: boolean) {
  await call("archiveSession", { id: session.id, archived });
  useArchived.setState({ session: archived ? session : undefined });
  refreshSessions();
}

export function ArchivedNote() {
  const session = useArchived(({ session }) => session);
  useEffect(() => {
    if (!session) return;
    const timer = setTimeout(() => useArchived.setState({ session: undefined }), undoMilliseconds);
    return () => clearTimeout(timer);
  }, [session]);
  if (!session) return null;
  return (
    <div role="status" className="m-2 flex items-center gap-1 rounded-lg border bg-raised py-0.5 pr-0.5 pl-2 text-xs">
      <span className="flex-1 truncate text-muted">Archived. It stays in History.</span>
      <Button look="quiet" className="px-1.5! font-medium text-ink!" onClick={() => void setArchived(session, false)}>
        Undo
      </Button>
    </div>
  );
}
