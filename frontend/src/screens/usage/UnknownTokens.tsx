import type { Overview } from "../../api/types";
import { formatCount } from "../../format";
import { useRuntimeName } from "../../shell/startup";

/** Names the sessions that the totals leave out, because their tools keep no token counts. */
export function UnknownTokens({ counts = [] }: { counts: Overview["unknown"] }) {
  const runtimeName = useRuntimeName();
  if (counts.length === 0) return null;
  const parts = counts.map(({ runtime, sessions }) => `${formatCount(sessions, "session")} of ${runtimeName(runtime)}`);
  return (
    <p className="mx-auto w-full max-w-6xl px-4 pt-3 text-xs text-muted">
      Left out, since their tokens are unknown: {parts.join(", ")}
    </p>
  );
}
