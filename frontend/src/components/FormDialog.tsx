import { useId, type ComponentProps, type ReactNode } from "react";
import { Button } from "./Button";
import { Dialog } from "./Dialog";

interface Props extends Omit<ComponentProps<typeof Dialog>, "actions"> {
  /** What the button that submits the form says. */
  submit: ReactNode;
  /** While it is set, neither the button nor Enter submits the form. */
  disabled?: boolean;
  onSubmit: (fields: FormData) => void;
}

/** A dialog that holds a form, with a button to submit it and one to cancel. */
export function FormDialog({ submit, disabled, onSubmit, children, ...dialog }: Props) {
  const form = useId();
  const actions = (
    <>
      <Button onClick={() => dialog.onDismiss()}>Cancel</Button>
      <Button look="primary" type="submit" form={form} disabled={disabled}>
        {submit}
      </Button>
    </>
  );
  return (
    <Dialog {...dialog} actions={actions}>
      <form
        id={form}
        className="space-y-3"
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit(new FormData(event.currentTarget));
        }}
      >
        {children}
      </form>
    </Dialog>
  );
}
