import { visible } from "../format";

const box = "rounded-lg border bg-panel px-4 py-3";

/** Lists what the user is about to agree to. A fact without text is left out. */
export function Facts({ label, facts, none }: { label: string; facts: string[][]; none?: string }) {
  const shown = facts.filter(([, text]) => text);
  if (shown.length === 0) return <p className={`${box} text-muted`}>{none}</p>;
  return (
    <dl aria-label={label} className={`${box} grid grid-cols-[auto_1fr] items-baseline gap-x-4 gap-y-1`}>
      {shown.map(([name, text = ""], index) => (
        <div key={index} className="contents">
          <dt className="text-muted">{name}</dt>
          <dd className="font-mono text-xs whitespace-pre-wrap wrap-anywhere">{visible(text)}</dd>
        </div>
      ))}
    </dl>
  );
}

export const sendFacts = (sends: { name: string; url: string }[]) =>
  sends.map(({ name, url }) => ["Sends the secret", `${name} to ${url}`]);
