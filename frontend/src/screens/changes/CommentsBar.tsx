import { ChevronUp, MessageSquare } from "lucide-react";
import { useState } from "react";
import { Button } from "../../components/Button";
import { formatCount } from "../../format";
import { CommentBox } from "./CommentBox";
import { hasText, sendComments, useComments } from "./comments";

/** Counts the comments that wait, and sends them. Its list also has those on other turns and older versions. */
export function CommentsBar({ sessionId, onSent }: { sessionId: string; onSent: () => void }) {
  const all = useComments(sessionId);
  const count = all.filter(hasText).length;
  const [listed, setListed] = useState(false);
  const [sending, setSending] = useState(false);
  if (listed ? all.length === 0 : count === 0) return null;

  async function send() {
    setSending(true);
    const isSent = await sendComments(sessionId).finally(() => setSending(false));
    if (!isSent) return;
    setListed(false);
    onSent();
  }
  return (
    <div className="flex max-h-3/5 shrink-0 flex-col border-t bg-panel">
      {listed && (
        <div className="min-h-0 space-y-2 overflow-y-auto border-b p-3">
          {all.map((comment) => (
            <CommentBox key={comment.id} sessionId={sessionId} comment={comment} apart />
          ))}
        </div>
      )}
      <div className="flex h-11 shrink-0 items-center justify-between px-2">
        <Button look="quiet" aria-expanded={listed} onClick={() => setListed(!listed)}>
          <MessageSquare /> {formatCount(count, "comment")} <ChevronUp className={listed ? "rotate-180" : ""} />
        </Button>
        <Button look="primary" disabled={sending || count === 0} onClick={() => void send()}>
          Send to the agent
        </Button>
      </div>
    </div>
  );
}
