import { Check, Minus } from "lucide-react";
import { Button } from "../../components/Button";
import { Spinner } from "../../components/states";
import { badges } from "./Badge";
import { useFixOpener } from "./fixes/open";
import type { Finding } from "./subjects";

/** Paddock's own parts, on one line. */
export function Parts({ findings }: { findings: Finding[] }) {
  const openFix = useFixOpener();
  return (
    <div className="-ml-2 flex flex-wrap">
      {findings.map(({ subject: { id, name }, health, stale }) => {
        const [label] = badges[health];
        const Icon = health === "ready" ? Check : Minus;
        return (
          <Button
            key={id}
            look="quiet"
            title={label}
            className="px-2!"
            onClick={() => openFix({ kind: "details", id, account: "" })}
          >
            {stale ? (
              <Spinner label="Checking" />
            ) : (
              <Icon role="img" aria-label={label} className={health === "ready" ? "text-good" : ""} />
            )}
            {name}
          </Button>
        );
      })}
    </div>
  );
}
