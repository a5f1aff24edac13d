// Keeps a click in the sidebar, or a shortcut, from throwing a form's edits away.

import { create } from "zustand";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";

const useUnsaved = create<{ edited: boolean; leaving?: () => void }>(() => ({ edited: false }));

export const setEdited = (edited: boolean) => useUnsaved.setState({ edited, leaving: undefined });

/** Leaves the screen, once the user has agreed to lose its edits. */
export function leave(go: () => void) {
  if (useUnsaved.getState().edited) useUnsaved.setState({ leaving: go });
  else go();
}

export function LeaveDialog() {
  const leaving = useUnsaved(({ leaving }) => leaving);
  if (!leaving) return null;
  const stay = () => setEdited(true);
  const discard = () => {
    setEdited(false);
    leaving();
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
