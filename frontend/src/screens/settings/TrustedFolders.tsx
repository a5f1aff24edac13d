import { useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import { RemoveButton } from "../../components/Rows";
import { Unready } from "../../components/states";
import { useMachine } from "../../shell/machine";
import { useShortPath } from "../../shell/startup";

export function TrustedFolders() {
  const machine = useMachine();
  const shortPath = useShortPath();
  const folders = useQuery({
    queryKey: ["saved", "trust", machine],
    queryFn: () => call("trustedFolders", null, machine),
  });
  if (!folders.isSuccess) return <Unready query={folders} failure="The folders can’t be read" rows={1} />;
  if (folders.data.length === 0) return <p className="text-muted">None yet. A chat asks when a folder needs trust.</p>;
  return (
    <ul>
      {folders.data.map((folder) => (
        <li key={folder} className="flex items-center gap-2">
          <code className="min-w-0 flex-1 text-xs wrap-anywhere">{shortPath(folder)}</code>
          <RemoveButton
            name={shortPath(folder)}
            consequence="The folder stays. Its own hooks, MCP servers and settings stay off until you trust it again."
            remove={() => call("distrustFolder", folder, machine).then(refreshSaved)}
          />
        </li>
      ))}
    </ul>
  );
}
