import { formatCost, formatTokens } from "../../format";
import type { Message, Spend } from "../../thread/fold";

export function spendFacts({ tokens, costUsd, estimated }: Omit<Spend, "model">) {
  return [tokens > 0 && `${formatTokens(tokens)} tokens`, costUsd !== null && formatCost(costUsd, estimated)].filter(
    Boolean,
  );
}

/** What the whole session has used. */
export function Spent({ messages }: { messages: Message[] }) {
  const total: Omit<Spend, "model"> = { tokens: 0, costUsd: null };
  for (const message of messages) {
    if (message.role === "user" || message.status === "continued") continue;
    if (message.spend.estimated) total.estimated = true;
    total.tokens += message.spend.tokens;
    if (message.spend.costUsd !== null) total.costUsd = (total.costUsd ?? 0) + message.spend.costUsd;
  }
  return <span className="text-xs text-muted tabular-nums">{spendFacts(total).join(" · ")}</span>;
}
