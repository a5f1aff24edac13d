import { useEffect, useRef, useState, type ReactNode } from "react";
import { messageOf } from "../api/bridge";
import { stringifyExact } from "../api/json";
import { refreshSaved } from "../api/queries";
import type { Refusal } from "../api/types";
import { keyInWords } from "../format";
import { leave, useUnsaved } from "../shell/unsaved";
import { Button } from "./Button";
import { isReadable, useLatest } from "./fields";

interface Props {
  /** What would be saved. The form has edits while this differs from its first value. */
  value: unknown;
  /** The names by which a refusal refers to the form's fields. */
  fields: string[];
  save: (options: { moveSecrets: boolean }) => Promise<Refusal>;
  onClose: () => void;
  /** More buttons, at the left end. */
  extra?: ReactNode;
  children: (errorOf: (field: string) => string | undefined) => ReactNode;
}

/** Returns the field that a message names first. */
function fieldOf(message: string, fields: string[]) {
  return message.split(/\W+/).find((word) => fields.includes(word));
}

/** A form that shows why it was not saved, beside the field at fault. */
export function SaveForm({ value, fields, save, onClose, extra, children }: Props) {
  const [refusal, setRefusal] = useState<Refusal>();
  const [first] = useState(() => stringifyExact(value));
  const form = useRef<HTMLFormElement>(null);
  const latestSave = useLatest(save);
  const hasInvalidField = () => form.current?.matches(":invalid") === true;
  useUnsaved({ isEdited: () => stringifyExact(value) !== first || hasInvalidField() });
  useEffect(() => {
    if (refusal) form.current?.querySelector("label [role=alert]")?.scrollIntoView({ block: "center" });
  }, [refusal]);
  const submit = async (moveSecrets: boolean) => {
    if (!(await isReadable(form.current))) return;
    const refusal = await latestSave.current({ moveSecrets });
    setRefusal(refusal);
    refreshSaved();
    if (!refusal.message) onClose();
  };
  const message = refusal?.message ?? "";
  const faulty = fieldOf(message, fields);
  // Beside its field, a message needs no field name. A variable's name stays.
  const fieldError = message.replace(/^runtime_config\./, "").replace(/^\w+(: |\.)/, "");
  return (
    <form
      className="flex min-h-0 flex-1 flex-col"
      ref={form}
      onSubmit={(event) => {
        event.preventDefault();
        void submit(false);
      }}
    >
      <div className="flex-1 overflow-y-auto">
        <div className="mx-auto max-w-page space-y-3 p-6">
          {children((field) => (field === faulty ? fieldError : undefined))}
        </div>
      </div>
      <div className="flex items-center gap-2 border-t px-4 py-2.5">
        {extra}
        <p role="alert" className="min-w-0 flex-1 text-right text-bad">
          {message && (faulty ? `Not saved: see “${keyInWords(faulty)}”.` : messageOf(message))}
        </p>
        {refusal?.movable && <Button onClick={() => void submit(true)}>Move it to the keyring and save</Button>}
        <Button onClick={() => leave(onClose)}>Cancel</Button>
        <Button look="primary" type="submit">
          Save
        </Button>
      </div>
    </form>
  );
}
