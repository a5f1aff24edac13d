import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { call, messageOf } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import type { Account, RuntimeInfo } from "../../api/types";
import { Button } from "../../components/Button";
import { FormDialog } from "../../components/FormDialog";
import { useMachine } from "../../shell/machine";

interface Props {
  runtime: Pick<RuntimeInfo, "id" | "name">;
  /** It gets the account, if one was added. */
  onClose: (added?: Account) => void;
}

export function AddAccount({ runtime, onClose }: Props) {
  const machine = useMachine();
  const [name, setName] = useState("");
  const [dir, setDir] = useState("");
  const adding = useMutation({
    mutationFn: () => call("addAccount", { name: name.trim(), runtime: runtime.id, dir: dir.trim() }, machine),
    onSuccess: (added) => {
      refreshSaved();
      onClose(added);
    },
  });
  const browse = async () => setDir((await call("chooseFolder", dir)) || dir);
  return (
    <FormDialog
      title={`Add a ${runtime.name} account`}
      description="An account has its own sign-in, settings, usage limits and history."
      onDismiss={() => onClose()}
      submit="Add account"
      disabled={!name.trim() || adding.isPending}
      onSubmit={() => adding.mutate()}
    >
      <label className="block space-y-1">
        <span>Name</span>
        <input className="field" placeholder="work" value={name} onChange={({ target }) => setName(target.value)} />
      </label>
      <label className="block space-y-1">
        <span>Config folder</span>
        <span className="flex items-center gap-2">
          <input
            className="field"
            placeholder="A new, empty one"
            spellCheck={false}
            value={dir}
            onChange={({ target }) => setDir(target.value)}
          />
          {!machine && <Button onClick={() => void browse()}>Browse…</Button>}
        </span>
      </label>
      {adding.error && (
        <p role="alert" className="text-bad wrap-anywhere first-letter:uppercase">
          {messageOf(adding.error).replace(/^\w+: /, "")}
        </p>
      )}
    </FormDialog>
  );
}
