import { useQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { useEffect, useMemo } from "react";
import { useShallow } from "zustand/react/shallow";
import { useSessions } from "../../api/queries";
import type { ChatSettings, Session } from "../../api/types";
import { IconButton } from "../../components/Button";
import { CopyButton } from "../../components/CopyButton";
import { Screen } from "../../components/Screen";
import { Unready } from "../../components/states";
import { MachineContext } from "../../shell/machine";
import { navigate } from "../../shell/memory";
import type { Message } from "../../thread/fold";
import { refreshChanges } from "../changes/state";
import { ChangesButton, WithChanges } from "../changes/WithChanges";
import { ChatContext } from "./ChatContext";
import { loadChat, openChat, useChats, useChatState } from "./chats";
import { Dock } from "./Dock";
import { NewChat } from "./NewChat";
import { Spent } from "./Spent";
import { Thread } from "./Thread";
import { useTarget } from "./useTarget";

export function ChatScreen({ sessionId }: { sessionId?: string }) {
  return sessionId ? <StoredChat key={sessionId} id={sessionId} /> : <NewChat />;
}

function StoredChat({ id }: { id: string }) {
  // It leaves the messages to the thread, so that streaming text redraws nothing else.
  const { session, settings } = useChats(
    useShallow(({ open }) => ({ session: open[id]?.session, settings: open[id]?.settings })),
  );
  const opening = useQuery({ queryKey: ["chat", id], queryFn: () => openChat(id).then(() => id), gcTime: 0 });
  if (session && settings) {
    return (
      <MachineContext value={settings.machine ?? ""}>
        <Conversation session={session} settings={settings} />
      </MachineContext>
    );
  }
  return (
    <Screen title="Chat">
      <Unready query={opening} failure="This session can’t be opened" />
    </Screen>
  );
}

function Conversation({ session, settings }: { session: Session; settings: ChatSettings }) {
  const { id } = session;
  const runtime = useTarget(settings);
  const listed = useSessions(50).data?.find((other) => other.id === id);
  const running = useRunning(id, listed);
  useFreshChanges(id, running);
  const plain = runtime?.capabilities.modelSelection === false;
  const canBranch = !!runtime?.capabilities.historySeed;
  const context = useMemo(() => ({ sessionId: id, plain, canBranch }), [id, plain, canBranch]);
  const target = settings.agent ? `"${settings.agent}"` : session.runtime;
  const aside = (
    <>
      <Spent sessionId={id} />
      <div className="-mr-1.5 flex">
        <ChangesButton sessionId={id} />
        {runtime?.capabilities.sessionResume && (
          <CopyButton
            label="Copy the command that resumes this session"
            text={`paddock run ${target} --resume ${id}`}
          />
        )}
        <IconButton label="Show in History" onClick={() => navigate({ screen: "history", sessionId: id })}>
          <History />
        </IconButton>
      </div>
    </>
  );
  return (
    <Screen title={(listed ?? session).title || "Untitled"} aside={aside}>
      <WithChanges sessionId={id}>
        <ChatContext value={context}>
          <Thread running={running} />
        </ChatContext>
        <Dock session={session} runtime={runtime} settings={settings} running={running} />
      </WithChanges>
    </Screen>
  );
}

/** Reads what the session has changed again after each turn. A queue's turns follow each other without a pause. */
function useFreshChanges(id: string, running: boolean) {
  const lastEnded = useChats(({ open }) => {
    const hasEnded = (message: Message) =>
      message.role === "assistant" && !["running", "continued"].includes(message.status);
    return open[id]?.messages.findLast(hasEnded)?.runId;
  });
  useEffect(() => void refreshChanges(), [lastEnded, running]);
}

/**
 * Reports whether the session runs, and reads it again where no update would tell of a change: while a
 * program runs it through the library, and after an import has added to it.
 */
function useRunning(id: string, listed: Session | undefined) {
  const { running } = useChatState(id);
  const isUnfinished = useChats(({ open }) => {
    const last = open[id]?.messages.at(-1);
    return last?.role === "assistant" && last.status === "running";
  });
  const runsInLibrary = isUnfinished && !running;
  useEffect(() => {
    if (!runsInLibrary) return;
    const timer = setInterval(() => void loadChat(id), 2000);
    return () => clearInterval(timer);
  }, [id, runsInLibrary]);

  const updatedAt = listed?.updatedAt;
  useEffect(() => {
    const heardAt = useChats.getState().open[id]?.heardAt ?? Infinity;
    if (!running && updatedAt && Date.parse(updatedAt) > heardAt) void loadChat(id);
  }, [id, running, updatedAt]);
  return running || runsInLibrary;
}
