import { useMutation, useQuery } from "@tanstack/react-query";
import { call } from "../../../api/bridge";
import { refreshSaved } from "../../../api/queries";
import type { PlainKey } from "../../../api/types";
import { Button } from "../../../components/Button";
import { Dialog } from "../../../components/Dialog";
import { useRuntimeName, useShortPath } from "../../../shell/startup";
import { closeFix } from "./open";
import { Problem, Success } from "./Output";

export function MoveKeysDialog() {
  const keys = useQuery({ queryKey: ["saved", "plainKeys"], queryFn: () => call("plainKeys", null), gcTime: 0 });
  const move = useMutation({ mutationFn: (key: PlainKey) => call("moveKey", key), onSettled: refreshSaved });
  const shortPath = useShortPath();
  const runtimeName = useRuntimeName();
  return (
    <Dialog
      wide
      title="Move keys to the keyring"
      description={
        "A key leaves its file only once the keyring has it. Agents then get it when Paddock runs them, " +
        "but what you start in a terminal no longer does."
      }
      actions={<Button onClick={closeFix}>Close</Button>}
      onDismiss={closeFix}
    >
      {keys.data?.length === 0 && <Success>No key is left in plain text.</Success>}
      <ul className="divide-y rounded-lg border empty:hidden">
        {keys.data?.map((key) => (
          <li key={`${key.path}:${key.line}`} className="flex items-center gap-3 px-3 py-2">
            <div className="min-w-0 flex-1 wrap-anywhere">
              <p className="font-mono text-xs">
                {key.name} <span className="text-muted">{`${shortPath(key.path)}:${key.line}`}</span>
              </p>
              <p className="text-xs text-muted">{key.obstacle || `For ${key.links.map(runtimeName).join(", ")}`}</p>
            </div>
            {!key.obstacle && (
              <Button aria-label={`Move ${key.name}`} disabled={move.isPending} onClick={() => move.mutate(key)}>
                Move
              </Button>
            )}
          </li>
        ))}
      </ul>
      <Problem error={move.error ?? keys.error} />
    </Dialog>
  );
}
