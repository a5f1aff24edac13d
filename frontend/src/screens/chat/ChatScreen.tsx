import { useQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { useEffect } from "react";
import { call } from "../../api/bridge";
import { IconButton } from "../../components/Button";
import { CopyButton } from "../../components/CopyButton";
import { Screen } from "../../components/Screen";
import { Unready } from "../../components/states";
import { navigate } from "../../shell/memory";
import { RemovedAgent } from "../agents/RemovedAgent";
import { LimitOffer } from "../history/LimitOffer";
import { openChat, useChats, useChatState, type OpenChat } from "./chats";
import { Composer } from "./Composer";
import { OldModeNote } from "./ModePicker";
import { NewChat } from "./NewChat";
import { Queue } from "./Queue";
import { Readiness } from "./Readiness";
import { Request } from "./Request";
import { useSettings } from "./settings";
import { Spent } from "./Spent";
import { Thread } from "./Thread";
import { useTarget } from "./useTarget";

export function ChatScreen({ sessionId }: { sessionId?: string }) {
  return sessionId ? <StoredChat id={sessionId} /> : <NewChat />;
}

function StoredChat({ id }: { id: string }) {
  const chat = useChats(({ open }) => (open?.session.id === id ? open : undefined));
  const state = useChatState(id);
  const last = chat?.messages.at(-1);
  // A run of another Paddock pushes no updates to this one.
  const elsewhere = !state.running && last?.role === "assistant" && last.status === "running";
  const opening = useQuery({
    queryKey: ["chat", id],
    queryFn: () => openChat(id),
    gcTime: 0,
    refetchInterval: elsewhere ? 1000 : false,
  });
  if (chat) return <Conversation chat={chat} running={state.running || elsewhere} />;
  return (
    <Screen title="Chat">
      <Unready query={opening} failure="This session can’t be opened" />
    </Screen>
  );
}

function Conversation({ chat, running }: { chat: OpenChat; running: boolean }) {
  const { id, title, runtime: runtimeId } = chat.session;
  const settings = useSettings(id) ?? chat.settings;
  // A queued message starts with the settings that are shown.
  useEffect(() => void call("configureChat", { sessionId: id, settings }), [id, settings]);
  const runtime = useTarget(settings);
  const { pending, queue, problem, mode } = useChatState(id);
  const [request] = pending;
  const aside = (
    <>
      <Spent messages={chat.messages} />
      {runtime?.capabilities.sessionResume && (
        <CopyButton
          label="Copy the command that resumes this session"
          text={`paddock run ${settings.agent ? `"${settings.agent}"` : runtimeId} --resume ${id}`}
        />
      )}
      <IconButton label="Show in History" onClick={() => navigate({ screen: "history", sessionId: id })}>
        <History />
      </IconButton>
    </>
  );
  return (
    <Screen title={title || "Untitled"} aside={aside}>
      <Thread
        messages={chat.messages}
        running={running}
        pending={pending}
        plain={runtime?.capabilities.modelSelection === false}
      />
      <div className="mx-auto flex max-h-[75%] w-full max-w-page flex-col gap-2 px-6 pb-2">
        {request && <Request key={request.id} sessionId={id} request={request} more={pending.length - 1} />}
        {!running && <LimitOffer session={chat.session} last={chat.messages.at(-1)} />}
        {!running && <RemovedAgent session={chat.session} agent={settings.agent} />}
        <Queue sessionId={id} queue={queue} settings={settings} problem={problem} />
        {mode && <OldModeNote running={mode} settings={settings} />}
        {runtime && <Composer sessionId={id} runtime={runtime} settings={settings} running={running} />}
        {runtime && <Readiness runtime={runtime} agent={settings.agent} />}
      </div>
    </Screen>
  );
}
