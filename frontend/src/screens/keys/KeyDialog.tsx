import { useId, useRef, useState, type ClipboardEvent } from "react";
import { call, messageOf } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { leave, useUnsaved } from "../../shell/unsaved";

/** The value goes from the field to Go, and into no state or cache of the page. */
export function KeyDialog({ name, onClose }: { name?: string; onClose: () => void }) {
  const formId = useId();
  const [error, setError] = useState("");
  const field = useRef<HTMLInputElement>(null);
  // A password field drops line breaks, so a pasted value that has some, such as a PEM key, is kept beside it.
  const severalLines = useRef<HTMLInputElement>(null);
  useUnsaved({ isEdited: () => Boolean(field.current?.value) });
  const close = () => leave(onClose);
  const paste = (event: ClipboardEvent<HTMLInputElement>) => {
    const text = event.clipboardData.getData("text/plain").trim().replaceAll("\r\n", "\n");
    if (!text.includes("\n") || !severalLines.current) return;
    event.preventDefault();
    event.currentTarget.value = text;
    severalLines.current.value = text;
  };
  const type = (input: HTMLInputElement) => {
    if (!severalLines.current?.value) return;
    severalLines.current.value = ""; // It can't be edited here, only replaced.
    input.value = "";
  };
  const store = async (form: FormData) => {
    const value = (form.get("severalLines") as string) || (form.get("value") as string);
    try {
      await call("setKey", { name: name ?? (form.get("name") as string).trim(), value });
      refreshSaved();
      onClose();
    } catch (error) {
      setError(messageOf(error));
    }
  };
  const actions = (
    <>
      <Button onClick={close}>Cancel</Button>
      <Button look="primary" type="submit" form={formId}>
        Store
      </Button>
    </>
  );
  return (
    <Dialog
      title={name ? `Store ${name}` : "Add a key"}
      description="It goes into your system’s keyring, in place of any of the same name, and is never shown again."
      onDismiss={close}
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
          ref={field}
          onPaste={paste}
          onInput={({ currentTarget }) => type(currentTarget)}
        />
        <input name="severalLines" type="hidden" ref={severalLines} />
        <p role="alert" className="text-bad empty:hidden">
          {error}
        </p>
      </form>
    </Dialog>
  );
}
