import { ExternalLink } from "lucide-react";
import { call } from "../../../api/bridge";
import { Button } from "../../../components/Button";
import { CopyButton } from "../../../components/CopyButton";
import { Spinner } from "../../../components/states";
import { useMachine } from "../../../shell/machine";
import { Output } from "./Output";

interface Props {
  task: { name: string; address: string; lines: string[] };
  takesCode: boolean;
}

/** The code goes from the field to Go, and into no state or cache of the page. */
export function BrowserStep({ task: { name, address, lines }, takesCode }: Props) {
  const machine = useMachine();
  const send = (form: HTMLFormElement) => {
    const code = new FormData(form).get("code") as string;
    form.reset();
    if (code.trim()) void call("sendCode", { task: name, code }, machine);
  };
  // The agent waits for the browser at a port of its own machine, which this browser may not reach.
  const takesAddress = !!machine && !takesCode;
  if (!address) {
    return (
      <>
        <Spinner label="Starting" />
        <Output lines={lines} />
      </>
    );
  }
  return (
    <>
      <div className="flex items-center gap-2">
        <Button look="primary" onClick={() => void call("openLink", address)}>
          <ExternalLink /> Open {address.split("/")[2]}
        </Button>
        <CopyButton text={address} label="Copy the address" />
      </div>
      {takesCode || takesAddress ? (
        <form
          className="space-y-1.5"
          onSubmit={(event) => {
            event.preventDefault();
            send(event.currentTarget);
          }}
        >
          <p>
            {takesAddress
              ? "Sign in there. If the browser then can’t open a page at localhost, paste that page’s address."
              : "Sign in there, and paste the code that you get."}
          </p>
          <div className="flex items-center gap-2">
            <input
              name="code"
              type="password"
              aria-label={takesAddress ? "Address" : "Code"}
              autoComplete="off"
              className="field"
            />
            <Button type="submit">Send</Button>
          </div>
        </form>
      ) : (
        <p className="flex items-center gap-2 text-muted">
          <Spinner label="Waiting" /> Waiting for you to sign in there.
        </p>
      )}
      <Output lines={lines} />
    </>
  );
}
