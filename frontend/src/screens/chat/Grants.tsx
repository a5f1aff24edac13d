import { useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import { Button } from "../../components/Button";
import { Unready } from "../../components/states";
import { visible } from "../../format";
import { useMachine } from "../../shell/machine";
import { useShortPath } from "../../shell/startup";

/** Lists what the user has answered with "always". */
export function Grants() {
  const machine = useMachine();
  const shortPath = useShortPath();
  const grants = useQuery({
    queryKey: ["saved", "grants", machine],
    queryFn: () => call("grants", null, machine),
    gcTime: 0,
  });
  if (!grants.isSuccess) return <Unready query={grants} failure="The rules can’t be read" rows={1} />;
  if (grants.data.length === 0) return <p className="text-muted">None yet. “Allow always” in a chat adds one.</p>;
  return (
    <ul className="max-h-80 space-y-2 overflow-y-auto">
      {grants.data.map(({ id, rule, kind, scope, folder, title = "Untitled" }) => (
        <li key={id} className="flex items-center gap-2">
          <div className="min-w-0 flex-1">
            {kind === "reject_always" && "Deny "}
            <code className="text-xs wrap-anywhere">{visible(rule)}</code>
            <p className="truncate text-xs text-muted">
              {scope === "project" ? `In the project ${shortPath(folder)}` : `In the session “${title}”`}
            </p>
          </div>
          <Button
            aria-label={`Revoke ${rule}`}
            onClick={() => void call("revokeGrant", id, machine).then(refreshSaved)}
          >
            Revoke
          </Button>
        </li>
      ))}
    </ul>
  );
}
