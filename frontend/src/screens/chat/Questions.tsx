// An agent's questions: the form that answers them, and what stays of them in the thread.

import { CornerDownRight, MessageCircleQuestion } from "lucide-react";
import { useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Question } from "../../api/types";
import { Button } from "../../components/Button";
import type { ToolPart } from "../../thread/fold";
import type { Decision } from "./Request";
import { KeyHint, useRequestKeys } from "./useRequestKeys";

interface Answer {
  labels: string[];
  own: string;
}

const blank: Answer = { labels: [], own: "" };

const wordsOf = ({ labels, own }: Answer = blank) => [...labels, own.trim()].filter(Boolean);

function toggled({ multiSelect }: Question, answer: Answer, label: string): Answer {
  if (!multiSelect) return { labels: [label], own: "" };
  const others = answer.labels.filter((other) => other !== label);
  return { ...answer, labels: answer.labels.includes(label) ? others : [...others, label] };
}

export function Questions({ questions, decide }: { questions: Question[]; decide: (decision: Decision) => void }) {
  const [answers, setAnswers] = useState<Record<string, Answer>>({});
  /** The index of the question whose options have the keys. */
  const [current, setCurrent] = useState(0);
  const form = useRef<HTMLFormElement>(null);
  const question = questions[current];

  /** Focuses the option too, so that Enter then sends the answers. */
  function pickByKey(question: Question, label: string, at: number) {
    const answer = toggled(question, answers[question.id] ?? blank, label);
    flushSync(() => setAnswers({ ...answers, [question.id]: answer }));
    const fields = form.current?.querySelectorAll("fieldset");
    const next = question.multiSelect ? undefined : fields?.[current + 1];
    const option = next?.querySelector("input") ?? fields?.[current]?.querySelectorAll("input")[at];
    option?.focus();
  }
  useRequestKeys(
    question?.options.map(
      ({ label }, at) =>
        () =>
          pickByKey(question, label, at),
    ) ?? [],
  );

  return (
    <form
      ref={form}
      className="flex min-h-0 flex-col gap-2.5"
      onSubmit={(event) => {
        event.preventDefault();
        const words = questions.map(({ id }) => [id, wordsOf(answers[id])] as const);
        decide({ kind: "allow_once", answers: Object.fromEntries(words) });
      }}
    >
      <div className="min-h-0 space-y-3 overflow-y-auto">
        {questions.map((question, index) => (
          <Field
            key={question.id}
            question={question}
            answer={answers[question.id] ?? blank}
            hasKeys={index === current}
            onFocus={() => setCurrent(index)}
            onChange={(answer) => setAnswers({ ...answers, [question.id]: answer })}
          />
        ))}
      </div>
      <div className="flex gap-2">
        <Button look="primary" type="submit" disabled={questions.some(({ id }) => wordsOf(answers[id]).length === 0)}>
          Answer
        </Button>
        <Button onClick={() => decide({ kind: "reject_once" })}>Skip</Button>
      </div>
    </form>
  );
}

interface FieldProps {
  question: Question;
  answer: Answer;
  hasKeys: boolean;
  onFocus: () => void;
  onChange: (answer: Answer) => void;
}

function Field({ question, answer, hasKeys, onFocus, onChange }: FieldProps) {
  const name = useId();
  const { multiSelect } = question;
  return (
    <fieldset className="min-w-0" onFocus={onFocus}>
      <legend className="mb-1 text-base">{question.question}</legend>
      {question.options.map(({ label, description }, at) => (
        <label
          key={label}
          className="flex items-baseline gap-2 rounded-md px-2 py-1 hover:bg-hover has-checked:bg-hover"
        >
          <input
            type={multiSelect ? "checkbox" : "radio"}
            name={name}
            className="translate-y-0.5 accent-accent"
            checked={answer.labels.includes(label)}
            onChange={() => onChange(toggled(question, answer, label))}
          />
          <span className="flex-1">
            {label} <span className="ml-1 text-muted">{description}</span>
          </span>
          {hasKeys && at < 9 && <KeyHint digit={at + 1} />}
        </label>
      ))}
      <input
        aria-label="Your own answer"
        placeholder="Your own answer"
        className="field mt-1"
        value={answer.own}
        onChange={(event) => onChange({ labels: multiSelect ? answer.labels : [], own: event.target.value })}
      />
    </fieldset>
  );
}

const withoutAnswer: Partial<Record<ToolPart["state"], string>> = {
  running: "Waiting for your answer",
  stopped: "Stopped",
  denied: "Skipped",
};

export function AnsweredQuestions({ tool, questions }: { tool: ToolPart; questions: Question[] }) {
  return (
    <dl aria-label="Questions" className="my-1.5 space-y-2 rounded-xl border px-3.5 py-2.5 wrap-anywhere">
      {questions.map(({ id, question }) => {
        const answer = tool.resolved?.answers?.[id]?.join(", ");
        return (
          <div key={id} className="space-y-0.5">
            <dt className="flex gap-2 text-muted">
              <MessageCircleQuestion className="mt-0.75" /> {question}
            </dt>
            <dd className={`flex gap-2 ${answer ? "font-medium" : "text-muted"}`}>
              <CornerDownRight className="mt-0.75 text-muted" /> {answer || (withoutAnswer[tool.state] ?? "No answer")}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}
