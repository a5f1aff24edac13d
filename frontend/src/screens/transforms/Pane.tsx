import type { ReactNode } from "react";

/** One of the stacked parts beside a transform's code. */
export function Pane(props: { title: string; className: string; aside?: ReactNode; children: ReactNode }) {
  return (
    <section className={`flex min-h-0 flex-col ${props.className}`}>
      <header className="flex h-7 shrink-0 items-center justify-between gap-3 bg-panel px-3 text-xs text-muted">
        <h2 className="font-medium">{props.title}</h2>
        {props.aside}
      </header>
      {props.children}
    </section>
  );
}
