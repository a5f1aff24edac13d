import { refreshSaved } from "../../../api/queries";
import { Button } from "../../../components/Button";
import { Dialog } from "../../../components/Dialog";
import { AddAccount } from "../../accounts/AddAccount";
import { KeyDialog } from "../../keys/KeyDialog";
import { Repairs } from "../../settings/Repairs";
import { DetailsDialog } from "../Details";
import { useSubject } from "../subjects";
import { InstallDialog } from "./InstallDialog";
import { MoveKeysDialog } from "./MoveKeysDialog";
import { closeFix, useFixOpener, type OpenFix, type Who } from "./open";
import { SignInDialog } from "./SignInDialog";

export function FixDialog({ fix }: { fix: OpenFix }) {
  if ("id" in fix) return <AgentDialog {...fix} />;
  if (fix.kind === "set-key") return <KeyDialog name={fix.name} onClose={closeFix} />;
  if (fix.kind === "move-keys") return <MoveKeysDialog />;
  const close = () => {
    refreshSaved();
    closeFix();
  };
  return (
    <Dialog
      title="Repair the database"
      description="First see what is damaged."
      actions={<Button onClick={close}>Close</Button>}
      onDismiss={close}
    >
      <Repairs />
    </Dialog>
  );
}

function AgentDialog({ kind, id, account }: Extract<OpenFix, Who>) {
  const openFix = useFixOpener();
  const subject = useSubject({ id, account });
  if (!subject) return null; // It takes milliseconds.
  switch (kind) {
    case "install":
      return <InstallDialog subject={subject} />;
    case "sign-in":
      return <SignInDialog subject={subject} />;
    case "details":
      return <DetailsDialog subject={subject} />;
    case "add-account":
      return (
        <AddAccount
          runtime={subject}
          onClose={(added) => (added ? openFix({ kind: "sign-in", id, account: added.name }) : closeFix())}
        />
      );
  }
}
