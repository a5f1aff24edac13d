import { useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import { examineAgain, refreshSaved } from "../../api/queries";
import type { Install } from "../../api/types";
import { Button } from "../../components/Button";
import { useMachine } from "../../shell/machine";
import { useShortPath } from "../../shell/startup";

export function Installs({ runtime, installs }: { runtime: string; installs: Install[] }) {
  const machine = useMachine();
  const shortPath = useShortPath();
  const pinned = useQuery({
    queryKey: ["saved", "pinned", runtime, machine],
    queryFn: () => call("pinned", runtime, machine),
  });
  const pin = async (path: string) => {
    await call("pin", { runtime, path }, machine);
    await examineAgain(runtime, { machine });
    refreshSaved();
  };
  return (
    <ul className="space-y-2">
      {installs.map(({ path, version, manager, selected, problem }) => (
        <li key={path} className="flex items-center gap-3">
          <div className="min-w-0 flex-1">
            <p className="font-mono text-xs wrap-anywhere">{shortPath(path)}</p>
            <p className={`text-xs ${problem ? "text-bad" : "text-muted"}`}>
              {[version, manager !== "unknown" && manager, problem].filter(Boolean).join(" · ")}
            </p>
          </div>
          {selected && <span className="text-xs font-medium text-good">{pinned.data ? "Pinned" : "In use"}</span>}
          {!selected && !problem && <Button onClick={() => void pin(path)}>Use this one</Button>}
        </li>
      ))}
      {pinned.data && (
        <li>
          <Button onClick={() => void pin("")}>Unpin, and use the newest</Button>
        </li>
      )}
    </ul>
  );
}
