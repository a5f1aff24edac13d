import { useMutation } from "@tanstack/react-query";
import { Globe, KeyRound, SquareTerminal, type LucideIcon } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "../../../api/bridge";
import { examineAgain } from "../../../api/queries";
import type { Report, Subject } from "../../../api/types";
import { Button } from "../../../components/Button";
import { Dialog } from "../../../components/Dialog";
import { useMachine, withMachine } from "../../../shell/machine";
import { useRoute } from "../../../shell/memory";
import { useStartChat } from "../../chat/useTarget";
import { Checks } from "../Checks";
import { needsAttention } from "../health";
import { LocalModels } from "../LocalModels";
import { titleOf } from "../subjects";
import { BrowserStep } from "./BrowserStep";
import { KeyStep, type SignedIn } from "./KeyStep";
import { closeFix } from "./open";
import { Command, Output, Problem, Success } from "./Output";
import { useTask } from "./useTask";

export function SignInDialog({ subject }: { subject: Subject }) {
  const { id, name, account, login, loginHint, keys } = subject;
  const machine = useMachine();
  const [usesKey, setUsesKey] = useState(!login && keys.length > 0);
  const [keyed, setKeyed] = useState<SignedIn>();
  const browser = useTask((task) => call("signIn", { task, id, account }, machine));
  const terminal = useMutation({ mutationFn: () => call("signInInTerminal", { id, account }, machine) });
  const check = useMutation({ mutationFn: () => examineAgain(id, { account, machine }) });
  const close = () => {
    browser.cancel();
    closeFix();
  };
  const frame = { title: withMachine(`Sign in to ${titleOf(subject)}`, machine), onDismiss: close };
  const cancel = <Button onClick={close}>Cancel</Button>;

  const report = browser.result ?? check.data;
  const outcome = keyed ?? (report && { report });
  if (outcome) return <Outcome {...frame} subject={subject} outcome={outcome} />;
  if (usesKey) return <KeyStep {...frame} subject={subject} onDone={setKeyed} />;
  if (browser.running) {
    return (
      <Dialog {...frame} description={`${name} keeps the login, and Paddock never reads it.`} actions={cancel}>
        <BrowserStep task={browser} takesCode={login === "browser-code"} />
      </Dialog>
    );
  }
  if (terminal.data) {
    const actions = (
      <>
        {cancel}
        <Button look="primary" disabled={check.isPending} onClick={() => check.mutate()}>
          {check.isPending ? "Checking…" : "I have signed in"}
        </Button>
      </>
    );
    let description = "No terminal program was found. Run this command in one.";
    if (terminal.data.opened) description = "A terminal has opened with this command.";
    if (machine) description = `Run this command in a terminal on ${machine}.`;
    return (
      <Dialog {...frame} description={description} actions={actions}>
        <Command text={terminal.data.command} />
        {loginHint && <p>{loginHint}</p>}
        <Problem error={check.error} />
      </Dialog>
    );
  }
  return (
    <Dialog {...frame} description={loginHint || "Choose who pays for its runs."} actions={cancel}>
      {login === "terminal" && (
        <Way icon={SquareTerminal} title="Sign in with a terminal" onClick={() => terminal.mutate()}>
          {name} asks its questions there.
        </Way>
      )}
      {login.startsWith("browser") && (
        <Way icon={Globe} title="Sign in with your browser" onClick={browser.start}>
          For a subscription. {name} keeps the login.
        </Way>
      )}
      {keys.length > 0 && (
        <Way icon={KeyRound} title="Use an API key" onClick={() => setUsesKey(true)}>
          Billed by use. The key goes into your system’s keyring.
        </Way>
      )}
      {subject.takesLocal && <LocalModels runtime={id} />}
      {browser.error && <Output lines={browser.lines} />}
      <Problem error={browser.error ?? terminal.error} />
    </Dialog>
  );
}

interface WayProps {
  icon: LucideIcon;
  title: string;
  onClick: () => void;
  children: ReactNode;
}

function Way({ icon: Icon, title, onClick, children }: WayProps) {
  return (
    <button type="button" className="flex gap-3 rounded-lg border p-3 text-left hover:bg-hover" onClick={onClick}>
      <Icon className="mt-0.5 size-4! text-accent" />
      <span>
        <span className="block font-medium">{title}</span>
        <span className="block text-muted">{children}</span>
      </span>
    </button>
  );
}

interface OutcomeProps {
  title: string;
  subject: Subject;
  outcome: SignedIn;
}

function Outcome({ title, subject, outcome: { report, test, warning } }: OutcomeProps) {
  const startChat = useStartChat();
  const inChat = useRoute().screen === "chat";
  const chat = () => {
    closeFix();
    startChat(subject.id, undefined, subject.account);
  };
  const actions = (
    <>
      <Button onClick={closeFix}>Close</Button>
      {report.available && !inChat && (
        <Button look="primary" autoFocus onClick={chat}>
          Start a chat
        </Button>
      )}
    </>
  );
  const description = test
    ? `The key is in your keyring, and linked to ${subject.name}.`
    : "This is how it stands now.";
  const ready = !warning && loginRow(report)?.status === "ok" && report.available && test?.status !== "unknown";
  const rows = report.checks.filter((check) => needsAttention(check) || check === loginRow(report));
  return (
    <Dialog title={title} description={description} actions={actions} onDismiss={closeFix}>
      {ready && <Success>{subject.name} is ready.</Success>}
      {warning && <p className="text-warn">{warning}</p>}
      <Checks checks={test ? [{ ...test, name: "Key" }, ...rows] : rows} />
    </Dialog>
  );
}

const loginRow = (report: Report) => report.checks.find(({ name }) => name === "Authentication");
