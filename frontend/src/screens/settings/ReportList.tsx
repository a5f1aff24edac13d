import type { Named } from "../../api/types";

/** One list of a report. It shows nothing if it is empty. */
export function ReportList({ heading, items }: { heading: string; items: string[] }) {
  if (items.length === 0) return null;
  return (
    <div>
      <p className="font-medium">{heading}</p>
      <ul className="max-h-48 list-disc overflow-y-auto pl-5 text-muted">
        {items.map((item, i) => (
          <li key={i} className="wrap-anywhere">
            {item}
          </li>
        ))}
      </ul>
    </div>
  );
}

export const titlesOf = (sessions: Named[]) => sessions.map(({ id, title }) => title || id);
