import { useState } from "react";
import { call } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import type { FoundKeys, KeyInfo } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";

export function ImportDialog({ found, known, onClose }: { found: FoundKeys; known: KeyInfo[]; onClose: () => void }) {
  const stored = (name: string) => known.some((key) => key.name === name && key.storedAt);
  const [names, setNames] = useState(found.names.filter((name) => !stored(name)));
  const store = () => call("importKeys", { path: found.path, names }).then(onClose).finally(refreshSaved);
  const place = found.path || "the environment";
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="primary" disabled={names.length === 0} onClick={() => void store()}>
        Store these
      </Button>
    </>
  );
  return (
    <Dialog
      title="Import keys"
      description={
        found.names.length > 0 ? `These are in ${place}, which is left as it is.` : `There are no keys in ${place}.`
      }
      onDismiss={onClose}
      actions={actions}
    >
      {found.names.map((name) => (
        <label key={name} className="flex items-center gap-2 font-mono text-xs">
          <input
            type="checkbox"
            className="accent-accent"
            checked={names.includes(name)}
            onChange={({ target }) =>
              setNames(target.checked ? [...names, name] : names.filter((other) => other !== name))
            }
          />
          {name} {stored(name) && <span className="font-sans text-warn">replaces the stored one</span>}
        </label>
      ))}
      {found.skipped.map((reason) => (
        <p key={reason} className="text-xs text-warn wrap-anywhere">
          Skipped: {reason}
        </p>
      ))}
    </Dialog>
  );
}
