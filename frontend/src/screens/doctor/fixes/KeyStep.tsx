import { useId, useState } from "react";
import { call } from "../../../api/bridge";
import { refreshSaved } from "../../../api/queries";
import type { KeyOutcome, Subject } from "../../../api/types";
import { Button } from "../../../components/Button";
import { Dialog } from "../../../components/Dialog";
import { Select } from "../../../components/Select";
import { Spinner } from "../../../components/states";
import { useMachine, withMachine } from "../../../shell/machine";
import { Problem } from "./Output";

/** A sign-in ends with a report, and one by key also with the key's test. */
export type SignedIn = Pick<KeyOutcome, "report"> & Partial<KeyOutcome>;

interface Props {
  title: string;
  subject: Subject;
  onDone: (outcome: SignedIn) => void;
  onDismiss: () => void;
}

/** The value goes from the field to Go, and into no state or cache of the page. */
export function KeyStep({ title, subject: { id, name: agent, keys }, onDone, onDismiss }: Props) {
  const machine = useMachine();
  const form = useId();
  const [name, setName] = useState(keys[0] ?? "");
  const [testing, setTesting] = useState(false);
  const [error, setError] = useState<unknown>();
  const submit = async (data: FormData) => {
    setTesting(true);
    setError(undefined);
    try {
      onDone(await call("useKey", { id, name, machine, value: data.get("value") as string }));
      refreshSaved();
    } catch (error) {
      setError(error);
    }
    setTesting(false);
  };
  const actions = (
    <>
      <Button onClick={onDismiss}>Cancel</Button>
      <Button look="primary" type="submit" form={form} disabled={testing}>
        {testing && <Spinner label="Testing" />} Use this key
      </Button>
    </>
  );
  const description = `The key is tested at no cost, stored in your system’s keyring, and given to ${withMachine(`${agent}’s runs`, machine)}.`;
  return (
    <Dialog title={title} description={description} actions={actions} onDismiss={onDismiss}>
      <form
        id={form}
        className="space-y-2"
        onSubmit={(event) => {
          event.preventDefault();
          void submit(new FormData(event.currentTarget));
        }}
      >
        {keys.length > 1 && (
          <Select aria-label="Kind of key" value={name} onChange={setName}>
            {keys.map((key) => (
              <option key={key}>{key}</option>
            ))}
          </Select>
        )}
        <input
          name="value"
          type="password"
          aria-label="API key"
          placeholder={name}
          autoComplete="off"
          autoFocus
          className="field"
        />
        <Problem error={error} />
      </form>
    </Dialog>
  );
}
