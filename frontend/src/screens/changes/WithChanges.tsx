// The frame that puts a session's Changes panel beside its chat or its transcript.

import { FileDiff } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button } from "../../components/Button";
import { Boundary } from "../../components/states";
import { onDemand } from "../../shell/onDemand";
import { showChanges, useShownScope, useTurns } from "./state";
import { useWidth } from "./useWidth";

const ChangesPanel = onDemand("changes", async () => (await import("./ChangesPanel")).ChangesPanel);

/** In less than this, the panel takes all of the room. */
const widthForBoth = 900;

export function WithChanges({ sessionId, children }: { sessionId: string; children: ReactNode }) {
  const scope = useShownScope(sessionId);
  const [box, width] = useWidth();
  const [enlarged, setEnlarged] = useState(false);
  const isNarrow = width < widthForBoth;
  const covers = !!scope && (isNarrow || enlarged);
  const share = scope && !isNarrow ? "w-[max(24rem,36%)]" : "w-full";
  return (
    <div ref={box} className="relative flex min-h-0 flex-1">
      {/* While it is covered it keeps its size, and so its scroll position. */}
      <div className={`flex min-w-0 shrink-0 flex-col ${share} ${covers ? "invisible" : ""}`}>{children}</div>
      {scope && (
        <aside
          aria-label="Changes"
          data-covers={covers || undefined}
          className={`flex min-w-0 flex-col bg-canvas ${covers ? "absolute inset-0" : "flex-1 border-l"}`}
        >
          <Boundary>
            <ChangesPanel scope={scope} covers={covers} onEnlarge={isNarrow ? undefined : setEnlarged} />
          </Boundary>
        </aside>
      )}
    </div>
  );
}

/** Opens the panel. It is left out until the session has changed a file. */
export function ChangesButton({ sessionId }: { sessionId: string }) {
  const isOpen = !!useShownScope(sessionId);
  const hasChanges = useTurns(sessionId).data?.turns.some(({ files }) => files > 0);
  if (!hasChanges || isOpen) return null;
  return (
    <Button look="quiet" onClick={() => showChanges(sessionId)}>
      <FileDiff /> Changes
    </Button>
  );
}
