import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { useLeaving } from "./unsaved";

export function LeaveDialog() {
  const go = useLeaving(({ go }) => go);
  if (!go) return null;
  const stay = () => useLeaving.setState({ go: undefined });
  const discard = () => {
    stay();
    go();
  };
  const actions = (
    <>
      <Button onClick={stay}>Keep editing</Button>
      <Button look="danger" onClick={discard}>
        Discard
      </Button>
    </>
  );
  return <Dialog title="Discard your changes?" description="They are not saved." actions={actions} onDismiss={stay} />;
}
