import { useId, useState } from "react";
import type { Question } from "../../api/types";
import { Button } from "../../components/Button";
import type { Decision } from "./Request";

interface Answer {
  labels: string[];
  own: string;
}

const blank: Answer = { labels: [], own: "" };

const wordsOf = ({ labels, own }: Answer = blank) => [...labels, own.trim()].filter(Boolean);

export function Questions({ questions, decide }: { questions: Question[]; decide: (decision: Decision) => void }) {
  const [answers, setAnswers] = useState<Record<string, Answer>>({});
  return (
    <form
      className="flex min-h-0 flex-col gap-2.5"
      onSubmit={(event) => {
        event.preventDefault();
        decide({
          kind: "allow_once",
          answers: Object.fromEntries(questions.map(({ id }) => [id, wordsOf(answers[id])])),
        });
      }}
    >
      <div className="min-h-0 space-y-3 overflow-y-auto">
        {questions.map((question) => (
          <Field
            key={question.id}
            question={question}
            answer={answers[question.id] ?? blank}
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

function Field({ question, answer, onChange }: { question: Question; answer: Answer; onChange: (a: Answer) => void }) {
  const name = useId();
  const { multiSelect } = question;
  const pick = (label: string, on: boolean) => {
    const others = answer.labels.filter((other) => other !== label);
    onChange(multiSelect ? { ...answer, labels: on ? [...others, label] : others } : { labels: [label], own: "" });
  };
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1 text-base">{question.question}</legend>
      {question.options.map(({ label, description }) => (
        <label key={label} className="flex items-start gap-2 rounded-md px-2 py-1 hover:bg-hover">
          <input
            type={multiSelect ? "checkbox" : "radio"}
            name={name}
            className="mt-1 accent-accent"
            checked={answer.labels.includes(label)}
            onChange={(event) => pick(label, event.target.checked)}
          />
          <span>
            {label} <span className="ml-1 text-muted">{description}</span>
          </span>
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
