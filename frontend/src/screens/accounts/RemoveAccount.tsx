import { call } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import type { Account } from "../../api/types";
import { RemoveButton } from "../../components/Rows";
import { useMachine } from "../../shell/machine";
import { useShortPath } from "../../shell/startup";

export function RemoveAccount({ account }: { account: Account }) {
  const machine = useMachine();
  const shortPath = useShortPath();
  return (
    <RemoveButton
      name={account.name}
      consequence={`Its sessions stay in History, and its sign-in stays in ${shortPath(account.dir)}.`}
      listUsers={() => call("accountDependents", account, machine)}
      ifUsed="Its chats can’t be resumed until you add it again. They can still be handed over."
      remove={() => call("removeAccount", account, machine).then(refreshSaved)}
    />
  );
}
