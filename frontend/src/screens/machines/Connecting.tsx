import { useState } from "react";
import { call } from "../../api/bridge";
import type { MachineQuestion } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { FormDialog } from "../../components/FormDialog";
import { Spinner } from "../../components/states";
import { visible } from "../../format";

interface Props {
  title: string;
  task: { name: string; lines: string[]; question?: MachineQuestion; cancel: () => void };
}

/** Shows a connection that is being made, and the questions that come up on the way. */
export function Connecting({ title, task }: Props) {
  const [answered, setAnswered] = useState(0);
  const { question } = task;
  if (question && question.kind !== "notice" && question.number > answered) {
    const answer = (code: string) => {
      setAnswered(question.number);
      void call("sendCode", { task: task.name, code });
    };
    return <Question key={question.number} question={question} onAnswer={answer} onDismiss={task.cancel} />;
  }
  const notice = question?.kind === "notice" ? question.text : undefined;
  return (
    <Dialog
      title={title}
      description="This usually takes a few seconds."
      actions={<Button onClick={task.cancel}>Cancel</Button>}
      onDismiss={task.cancel}
    >
      <p role="status" className="flex items-center gap-2 wrap-anywhere">
        <Spinner label="Connecting" /> {visible(notice ?? task.lines.at(-1) ?? "Connecting…")}
      </p>
    </Dialog>
  );
}

const secret = { description: "The answer goes to ssh, and is not saved.", accept: "Continue" };

const wordings: Record<string, { title: string; description: string; accept: string } | undefined> = {
  hostKey: {
    title: "Do you trust this host key?",
    description: "Compare the fingerprint with the one that the machine’s owner has. ssh then adds it to known_hosts.",
    accept: "Trust and connect",
  },
  confirm: { title: "ssh asks you to confirm", description: "It needs this to connect.", accept: "Confirm" },
  passphrase: { title: "Enter your key’s passphrase", ...secret },
  password: { title: "Enter your password", ...secret },
};

interface QuestionProps {
  question: MachineQuestion;
  onAnswer: (answer: string) => void;
  onDismiss: () => void;
}

/** A secret goes from the field to Go, and into no state or cache of the page. */
function Question({ question: { kind, text }, onAnswer, onDismiss }: QuestionProps) {
  const { title, description, accept } = wordings[kind] ?? { title: "The machine asks for more", ...secret };
  const takesText = kind !== "hostKey" && kind !== "confirm";
  return (
    <FormDialog
      wide={!takesText}
      title={title}
      description={description}
      onDismiss={onDismiss}
      submit={accept}
      onSubmit={(fields) => onAnswer(takesText ? (fields.get("answer") as string) : "yes")}
    >
      <p className="code rounded-md border bg-panel">{visible(text.trim())}</p>
      {takesText && (
        <input name="answer" type="password" aria-label="Answer" autoComplete="off" autoFocus className="field" />
      )}
    </FormDialog>
  );
}
