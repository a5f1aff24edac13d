import { CircleAlert, Hand } from "lucide-react";
import type { Session } from "../../api/types";
import { Spinner } from "../../components/states";
import { useChatState } from "./chats";

export function SessionStatus({ session }: { session: Session }) {
  const { running, pending } = useChatState(session.id);
  if (pending.length > 0) return <Hand role="img" aria-label="Waiting for you" className="text-warn" />;
  if (running || session.status === "running") return <Spinner label="Working" />;
  if (!session.status || session.status === "completed" || session.status === "cancelled") return null;
  return <CircleAlert role="img" aria-label="Did not finish" className="text-bad" />;
}
