import { useId, useState } from "react";
import { call, messageOf } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";

/** The value goes from the field to Go, and into no state or cache of the page. */
export function KeyDialog({ name, onClose }: { name?: string; onClose: () => void }) {
  const formId = useId();
  const [error, setError] = useState("");
  const store = async (form: FormData) => {
    try {
      await call("setKey", { name: name ?? (form.get("name") as string).trim(), value: form.get("value") as string });
      refreshSaved();
      onClose();
    } catch (error) {
      setError(messageOf(error));
    }
  };
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="primary" type="submit" form={formId}>
        Store
      </Button>
    </>
  );
  return (
    <Dialog
      title={name ? `Store ${name}` : "Add a key"}
      description="It goes into your system’s keyring, in place of any of the same name, and is never shown again."
      onDismiss={onClose}
      actions={actions}
    >
      <form
        id={formId}
        className="space-y-2"
        onSubmit={(event) => {
          event.preventDefault();
          void store(new FormData(event.currentTarget));
        }}
      >
        {!name && (
          <input
            name="name"
            aria-label="Name"
            placeholder="Name, such as ANTHROPIC_API_KEY"
            spellCheck={false}
            className="field"
          />
        )}
        <input
          name="value"
          type="password"
          aria-label="Value"
          placeholder="Value"
          autoComplete="off"
          className="field"
        />
        <p role="alert" className="text-bad empty:hidden">
          {error}
        </p>
      </form>
    </Dialog>
  );
}
