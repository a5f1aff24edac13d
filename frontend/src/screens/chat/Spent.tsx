import { formatCost, formatTokens } from "../../format";
import type { Message, Spend } from "../../thread/fold";
import { useChats } from "./chats";

/** A partial cost leaves out tokens that have no price. */
type Total = Omit<Spend, "model"> & { partial?: boolean };

export function spendFacts({ tokens, costUsd, estimated, partial }: Total) {
  const cost = costUsd !== null && formatCost(costUsd, estimated) + (partial ? "+" : "");
  return [tokens > 0 && `${formatTokens(tokens)} tokens`, cost].filter(Boolean);
}

export function totalOf(messages: Message[]) {
  const total: Total = { tokens: 0, costUsd: null };
  for (const message of messages) {
    if (message.role === "user" || message.status === "continued") continue;
    const spend: Total = message.spend;
    // An imported turn is complete, and has neither tokens nor a cost here.
    const unpriced = spend.costUsd === null && (spend.tokens > 0 || message.status === "completed");
    if (spend.estimated) total.estimated = true;
    if (spend.partial || unpriced) total.partial = true;
    total.tokens += spend.tokens;
    if (spend.costUsd !== null) total.costUsd = (total.costUsd ?? 0) + spend.costUsd;
  }
  return total;
}

/** What the whole session has used. */
export function Spent({ sessionId }: { sessionId: string }) {
  const facts = useChats(({ open }) => spendFacts(totalOf(open[sessionId]?.messages ?? [])).join(" · "));
  return <span className="text-xs text-muted tabular-nums">{facts}</span>;
}
