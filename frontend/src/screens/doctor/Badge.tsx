import { Spinner } from "../../components/states";
import type { Health } from "./health";
import type { Finding } from "./subjects";

const bad = "bg-bad/12 text-bad";
const warn = "bg-warn/12 text-warn";
const neutral = "bg-selected text-muted";

export const badges: Record<Health, [label: string, colours: string]> = {
  broken: ["Can’t run", bad],
  rejected: ["Login rejected", bad],
  signedOut: ["Not signed in", bad],
  unchecked: ["Not checked", warn],
  warning: ["Needs a look", warn],
  slow: ["Slow to answer", neutral],
  unverified: ["Unverified", neutral],
  checking: ["Checking", neutral],
  keyless: ["No keys", neutral],
  ready: ["Ready", "bg-good/12 text-good"],
  absent: ["Not installed", neutral],
};

/** An earlier verdict is never shown in green. */
export function Badge({ finding: { health, stale } }: { finding: Finding }) {
  const [label, colours] = badges[health];
  return (
    <span className="flex h-5.5 items-center gap-1.5">
      {stale && <Spinner label="Checking" />}
      {health !== "checking" && (
        <span className={`rounded-full px-2 py-0.5 text-xs font-medium whitespace-nowrap ${stale ? neutral : colours}`}>
          {label}
        </span>
      )}
    </span>
  );
}
