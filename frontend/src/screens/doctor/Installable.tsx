import { Download, Fence } from "lucide-react";
import { useState } from "react";
import { Button } from "../../components/Button";
import { formatCount } from "../../format";
import { useMachine } from "../../shell/machine";
import { navigate } from "../../shell/memory";
import { useFixOpener } from "./fixes/open";
import type { Finding } from "./subjects";

/** An agent that Paddock can't install has its instructions in its details. */
function useOpen() {
  const openFix = useFixOpener();
  return ({ subject: { id, installable } }: Finding) =>
    openFix({ kind: installable ? "install" : "details", id, account: "" });
}

/** A small button for each agent that is not installed. The untested ones show when asked for. */
export function Installable({ findings }: { findings: Finding[] }) {
  const open = useOpen();
  const [all, setAll] = useState(false);
  const untested = findings.filter(({ subject }) => subject.onRequest).length;
  return (
    <div className="flex flex-wrap gap-1.5">
      {findings
        .filter(({ subject }) => all || !subject.onRequest)
        .map((finding) => (
          <Button key={finding.subject.id} aria-label={`Install ${finding.subject.name}`} onClick={() => open(finding)}>
            <Download className="text-muted" /> {finding.subject.name}
            {finding.subject.onRequest && <span className="text-xs font-normal text-muted">untested</span>}
          </Button>
        ))}
      {untested > 0 && (
        <Button look="quiet" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? "Hide the untested agents" : `Show ${formatCount(untested, "untested agent")}`}
        </Button>
      )}
    </div>
  );
}

/** How many agents the first screen gives a tile. */
const featured = 3;

export function Welcome({ findings }: { findings: Finding[] }) {
  const machine = useMachine();
  const open = useOpen();
  return (
    <section className="space-y-4">
      <div className="space-y-1.5 py-2">
        <Fence className="size-6! text-accent" />
        <h2 className="text-lg font-semibold">{machine ? `No agents on ${machine} yet` : "Welcome to Paddock"}</h2>
        <p className="text-base text-muted">
          Paddock runs the coding agents on {machine || "your machine"}, and has found none yet. Choose one to install.
          You see the command before it runs.
        </p>
      </div>
      <ul className="grid grid-cols-3 gap-3">
        {findings.slice(0, featured).map((finding) => (
          <li key={finding.subject.id} className="space-y-3 rounded-xl border bg-raised p-4 shadow-soft">
            <p className="truncate text-base font-semibold">{finding.subject.name}</p>
            <Button look="primary" aria-label={`Install ${finding.subject.name}`} onClick={() => open(finding)}>
              <Download /> Install
            </Button>
          </li>
        ))}
      </ul>
      <Installable findings={findings.slice(featured)} />
      {!machine && (
        <p className="text-muted">
          Are your agents in WSL or on a server?{" "}
          <button type="button" className="text-ink underline" onClick={() => navigate({ screen: "machines" })}>
            Add that machine
          </button>
        </p>
      )}
    </section>
  );
}
