import { Popover } from "radix-ui";
import { call } from "../../api/bridge";
import type { ChatSettings, Context, RuntimeInfo } from "../../api/types";
import { Button } from "../../components/Button";
import { formatTokens } from "../../format";
import { useCommands } from "./commands";
import { focusMessageBox } from "./focus";
import { Gauge, nearlyFull } from "./Gauge";
import { continueIn } from "./settings";

interface Props {
  sessionId: string;
  runtime: RuntimeInfo;
  settings: ChatSettings;
  context: Context;
  running: boolean;
}

/** Shows how full the agent's context is, and offers to compact it. */
export function ContextGauge(props: Props) {
  const { usedTokens, maxTokens } = props.context;
  const hasSize = maxTokens > 0; // Some agents say only how much they use.
  const percent = hasSize ? Math.min(100, Math.ceil((100 * usedTokens) / maxTokens)) : 0;
  const used = formatTokens(usedTokens);
  return (
    <>
      <Gauge label="Context" percent={percent} text={hasSize ? `Context ${percent}%` : `Context ${used} tokens`}>
        <p className="flex justify-between">
          <span className="font-medium">Context</span>
          <span className="text-muted tabular-nums">
            {hasSize ? `${used} of ${formatTokens(maxTokens)}` : used} tokens
          </span>
        </p>
        <div hidden={!hasSize} className="h-1.5 overflow-hidden rounded-full bg-selected">
          <div
            className={`h-full ${percent >= nearlyFull ? "bg-warn" : "bg-accent"}`}
            style={{ width: `${percent}%` }}
          />
        </div>
        <CompactOffer {...props} />
      </Gauge>
      {percent >= nearlyFull && <CompactNow {...props} />}
    </>
  );
}

/** Returns the function that compacts, if the agent has that command. */
function useCompact({ sessionId, runtime, settings }: Props) {
  const commands = useCommands(runtime, settings, true).data;
  if (!commands?.some(({ name }) => name === "compact")) return undefined;
  return async () => {
    focusMessageBox();
    const id = await call("send", { sessionId, settings, text: "/compact" });
    if (id && id !== sessionId) continueIn(id, sessionId);
  };
}

function CompactOffer(props: Props) {
  const compact = useCompact(props);
  if (!compact) return null;
  return (
    <div className="flex items-center gap-3">
      <p className="flex-1 text-xs text-muted">The agent swaps the conversation for a summary. History keeps it all.</p>
      <Popover.Close asChild>
        <Button disabled={props.running} onClick={() => void compact()}>
          Compact
        </Button>
      </Popover.Close>
    </div>
  );
}

function CompactNow(props: Props) {
  const compact = useCompact(props);
  if (!compact || props.running) return null;
  return (
    <Button look="quiet" className="h-6! px-1.5! text-xs font-medium text-ink!" onClick={() => void compact()}>
      Compact
    </Button>
  );
}
