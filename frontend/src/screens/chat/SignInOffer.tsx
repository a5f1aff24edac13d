import { use, useEffect } from "react";
import { queryClient } from "../../api/queries";
import { Button } from "../../components/Button";
import { useFixOpener } from "../doctor/fixes/open";
import { useSubject } from "../doctor/subjects";
import { ChatContext } from "./ChatContext";
import { useChats, useChatState } from "./chats";

/** Follows a run's error about its login. */
export function SignInOffer() {
  const { sessionId } = use(ChatContext);
  const id = useChats(({ open }) => open[sessionId]?.session.runtime ?? "");
  const account = useChats(({ open }) => open[sessionId]?.session.account ?? "");
  const { running } = useChatState(sessionId);
  const openFix = useFixOpener();
  const subject = useSubject({ id, account });
  useEffect(() => {
    // The doctor has heard how the run ended.
    if (!running) void queryClient.invalidateQueries({ queryKey: ["report", id] });
  }, [running, id]);
  if (!subject?.login && !subject?.keys.length) return null;
  return (
    <Button look="primary" onClick={() => openFix({ kind: "sign-in", id, account })}>
      Sign in
    </Button>
  );
}
