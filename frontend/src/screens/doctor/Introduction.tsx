import { Button } from "../../components/Button";
import { navigate } from "../../shell/memory";

/** Says what Paddock is for, until the user first goes to another screen. */
export function Introduction() {
  return (
    <section className="flex items-center gap-6 py-2">
      <div className="flex-1 space-y-1.5">
        <h2 className="text-lg font-semibold">All your coding agents in one place</h2>
        <p className="text-base text-muted">
          Give them work, review and undo what they change, and search all their sessions.
        </p>
      </div>
      <Button look="primary" onClick={() => navigate({ screen: "chat" })}>
        Start a chat
      </Button>
    </section>
  );
}
