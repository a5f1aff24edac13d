import { useQuery } from "@tanstack/react-query";
import { History, MessageSquare } from "lucide-react";
import type { ChatSettings } from "../../api/types";
import { IconButton } from "../../components/Button";
import { CopyButton } from "../../components/CopyButton";
import { Screen } from "../../components/Screen";
import { Empty, Unready } from "../../components/states";
import { folderName } from "../../format";
import { navigate, useMemory } from "../../shell/memory";
import { useStartup } from "../../shell/startup";
import { LimitOffer } from "../history/LimitOffer";
import { openChat, useChats, useChatState, type OpenChat } from "./chats";
import { Composer } from "./Composer";
import { Queue } from "./Queue";
import { Readiness } from "./Readiness";
import { Request } from "./Request";
import { Spent } from "./Spent";
import { Thread } from "./Thread";
import { useTarget } from "./useTarget";

export function ChatScreen({ sessionId }: { sessionId?: string }) {
  return sessionId ? <StoredChat id={sessionId} /> : <NewChat />;
}

function NewChat() {
  const { runtimes, dir } = useStartup();
  const remembered = useMemory((memory) => memory["settings.new"]);
  // What was used last may be an agent that has been removed since.
  const last = useTarget(remembered);
  const usable = last && !last.needsConfig && (!remembered?.agent || last.name === remembered.agent);
  const runtime = usable ? last : runtimes[0];
  if (!runtime) throw new Error("This build of Paddock has no runtime.");
  const settings: ChatSettings =
    usable && remembered ? remembered : { runtime: runtime.id, dir: remembered?.dir ?? dir };
  return (
    <Screen title="New chat">
      <Empty
        icon={MessageSquare}
        title={runtime.capabilities.workspace ? `${runtime.name} in ${folderName(settings.dir)}` : runtime.name}
      >
        {runtime.capabilities.workspace && "It works on your files, with your rights. "}
        The session is kept, so you can come back to it at any time.
      </Empty>
      <div className="mx-auto w-full max-w-page flex flex-col gap-2 px-6 pb-2">
        <Composer runtime={runtime} settings={settings} running={false} />
        <Readiness runtime={runtime} agent={settings.agent} />
      </div>
    </Screen>
  );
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
  const settings = useMemory((memory) => memory[`settings.${id}`]) ?? chat.settings;
  const runtime = useTarget(settings);
  const { pending, queue, problem } = useChatState(id);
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
        <Queue sessionId={id} queue={queue} running={running} problem={problem} />
        {runtime && <Composer sessionId={id} runtime={runtime} settings={settings} running={running} />}
        {runtime && <Readiness runtime={runtime} agent={settings.agent} />}
      </div>
    </Screen>
  );
}
