import { SquareTerminal } from "lucide-react";
import type { ChatSettings, PlanItem, RuntimeInfo, Session } from "../../api/types";
import { RemovedAgent } from "../agents/RemovedAgent";
import { MachineBar } from "../machines/MachineBar";
import { WorktreeBar } from "../worktrees/WorktreeBar";
import { useChats, useChatState } from "./chats";
import { Composer } from "./Composer";
import { ContextGauge } from "./ContextGauge";
import { Footer } from "./Footer";
import { LimitOffer } from "./LimitOffer";
import { OldModeNote } from "./ModePicker";
import { Queue } from "./Queue";
import { Request } from "./Request";
import { Todos } from "./Todos";

interface Props {
  session: Session;
  /** Unset if this build of Paddock lacks it. */
  runtime?: RuntimeInfo;
  settings: ChatSettings;
  running: boolean;
}

const noTodos: PlanItem[] = [];

/** All that is below a chat's thread. In a small window the lists shrink, and the buttons never do. */
export function Dock({ session, runtime, settings, running }: Props) {
  const { id } = session;
  const { pending, queue, problem, mode, foreground } = useChatState(id);
  const todos = useChats(({ open }) => open[id]?.progress.todos ?? noTodos);
  const context = useChats(({ open }) => open[id]?.progress.context);
  const [request] = pending;
  return (
    <div className="mx-auto flex max-h-[calc(100%-4rem)] w-full max-w-page flex-col gap-2 px-6 pb-1.5">
      <MachineBar running={running} />
      <Todos items={todos} compact={!!request || !running} />
      {request && <Request key={request.id} sessionId={id} request={request} more={pending.length - 1} />}
      <LimitOffer session={session} name={runtime?.name ?? "The agent"} running={running} />
      {!running && <RemovedAgent session={session} agent={settings.agent} />}
      <Queue sessionId={id} queue={queue} settings={settings} problem={problem} />
      {mode && !foreground && <OldModeNote running={mode} settings={settings} />}
      {foreground && running && (
        <p className="flex shrink-0 items-center gap-2 px-3.5 text-xs text-muted">
          <SquareTerminal /> This run was started by a command, and ends if that command does.
        </p>
      )}
      {runtime?.capabilities.workspace && <WorktreeBar sessionId={id} settings={settings} running={running} />}
      {runtime && (
        <div className="shrink-0">
          <Composer sessionId={id} runtime={runtime} settings={settings} running={running} compact={!!request} />
          <Footer runtime={runtime} settings={settings}>
            {context && (
              <ContextGauge sessionId={id} runtime={runtime} settings={settings} context={context} running={running} />
            )}
          </Footer>
        </div>
      )}
    </div>
  );
}
