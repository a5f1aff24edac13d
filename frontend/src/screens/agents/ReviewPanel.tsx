import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import type { Definition } from "../../api/types";
import { visible } from "../../format";

/** What the definition would run and send. Saving it, or a test run, agrees to that. */
export function ReviewPanel({ definition }: { definition: Definition }) {
  const { data: review } = useQuery({
    queryKey: ["review", definition],
    queryFn: () => call("reviewAgent", definition),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (!review) return null;
  const facts = [
    ["Runs, with your rights", review.command],
    ["Sets", review.variables.join(" ")],
    ["Gives it the secrets", review.keys.join(", ")],
    ["Runs in the sandbox", review.transforms.join(", ")],
    ["Sends prompts to", review.address],
    ...review.sends.map(({ name, url }) => ["Sends the secret", `${name} to ${url}`]),
  ].filter(([, text]) => text);
  return (
    <dl
      aria-label="What it would do"
      className="mb-5 grid grid-cols-[auto_1fr] items-baseline gap-x-4 gap-y-1 rounded-lg border bg-panel px-4 py-3"
    >
      {facts.length === 0 && <dt className="text-muted">It runs no program and sends no secret.</dt>}
      {facts.map(([label, text = ""], index) => (
        <div key={index} className="contents">
          <dt className="text-muted">{label}</dt>
          <dd className="font-mono text-xs whitespace-pre-wrap wrap-anywhere">{visible(text)}</dd>
        </div>
      ))}
    </dl>
  );
}
