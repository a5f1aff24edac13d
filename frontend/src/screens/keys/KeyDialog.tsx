import { useRef, useState, type ClipboardEvent } from "react";
import { call, messageOf } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import { FormDialog } from "../../components/FormDialog";
import { leave, useUnsaved } from "../../shell/unsaved";

/** The value goes from the field to Go, and into no state or cache of the page. */
export function KeyDialog({ name, onClose }: { name?: string; onClose: () => void }) {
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
  return (
    <FormDialog
      title={name ? `Store ${name}` : "Add a key"}
      description="It goes into your system’s keyring, in place of any of the same name, and is never shown again."
      onDismiss={close}
      submit="Store"
      onSubmit={(fields) => void store(fields)}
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
    </FormDialog>
  );
}
