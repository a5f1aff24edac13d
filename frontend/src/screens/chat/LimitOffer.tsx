import { useMutation } from "@tanstack/react-query";
import { ArrowRightLeft, Clock, Hourglass, type LucideIcon } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "../../api/bridge";
import type { RunError, Session } from "../../api/types";
import { Button } from "../../components/Button";
import { navigate } from "../../shell/memory";
import type { Message } from "../../thread/fold";
import { HandoffDialog } from "../history/HandoffDialog";
import { useChats, useChatState } from "./chats";
import { formatReset, useNow } from "./resetTime";

function limitError(last: Message | undefined): RunError | undefined {
  if (last?.role !== "assistant" || last.status !== "failed") return undefined;
  const error = last.parts.findLast((part) => part.type === "error");
  return error?.code === "RATE_LIMIT" ? error : undefined;
}

/** At a usage limit, offers to wait for the reset or to hand over. `name` is the agent's. */
export function LimitOffer({ session, name, running }: { session: Session; name: string; running: boolean }) {
  const { id } = session;
  const { limit } = useChatState(id);
  const error = useChats(({ open }) => limitError(open[id]?.messages.at(-1)));
  const handedTo = useChats(({ open }) => open[id]?.handedTo);
  if (limit?.waiting) return <Waiting sessionId={id} resetsAt={limit.resetsAt} />;
  if (running || (!limit && !error)) return null;
  if (handedTo) {
    return (
      <Banner
        icon={ArrowRightLeft}
        title="Handed over"
        detail={`${name} reached its limit, so another agent took over.`}
      >
        <Button look="primary" onClick={() => navigate({ screen: "chat", sessionId: handedTo })}>
          Open that session
        </Button>
      </Banner>
    );
  }
  const isSpent = !!limit || !!error?.quotaSpent;
  return <Offer session={session} name={name} isSpent={isSpent} resetsAt={limit?.resetsAt ?? error?.resetsAt} />;
}

interface OfferProps {
  session: Session;
  name: string;
  /** The quota is used up, as opposed to a short rate limit. */
  isSpent: boolean;
  resetsAt?: string | null;
}

function Offer({ session, name, isSpent, resetsAt }: OfferProps) {
  const now = useNow();
  const [handingOver, setHandingOver] = useState(false);
  const wait = useMutation({ mutationFn: () => call("waitForReset", session.id) });
  const hasReset = !!resetsAt && Date.parse(resetsAt) <= now;
  const title = isSpent ? `${name} has reached its usage limit` : `${name} is being rate limited`;
  let detail = isSpent ? "It did not say when that resets." : "Try again in a moment, or continue with another agent.";
  if (resetsAt) detail = hasReset ? "The limit has reset since." : `It resets ${formatReset(resetsAt, now)}.`;
  return (
    <Banner icon={Hourglass} title={title} detail={detail}>
      {resetsAt && (
        <Button look="primary" disabled={wait.isPending} onClick={() => void wait.mutateAsync()}>
          {hasReset ? "Continue" : "Wait and continue"}
        </Button>
      )}
      <Button look={resetsAt ? "plain" : "primary"} onClick={() => setHandingOver(true)}>
        Hand over
      </Button>
      {handingOver && <HandoffDialog session={session} onClose={() => setHandingOver(false)} />}
    </Banner>
  );
}

function Waiting({ sessionId, resetsAt }: { sessionId: string; resetsAt?: string | null }) {
  const now = useNow();
  const when = resetsAt ? formatReset(resetsAt, now) : "by itself";
  return (
    <Banner icon={Clock} title="Waiting for the limit to reset" detail={`The agent continues ${when}.`}>
      <Button onClick={() => void call("stop", sessionId)}>Stop waiting</Button>
    </Banner>
  );
}

interface BannerProps {
  icon: LucideIcon;
  title: string;
  detail: string;
  children: ReactNode;
}

function Banner({ icon: Icon, title, detail, children }: BannerProps) {
  return (
    <div role="status" className="flex shrink-0 items-center gap-2 rounded-xl border bg-panel py-2.5 pr-2.5 pl-3.5">
      <Icon className="mt-0.75 self-start text-warn" />
      <p className="min-w-0 flex-1">
        <span className="block font-medium">{title}</span>
        <span className="text-xs text-muted">{detail}</span>
      </p>
      {children}
    </div>
  );
}
