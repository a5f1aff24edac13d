import type { ReactNode } from "react";

interface Props {
  title: string;
  /** What stands before the title. */
  lead?: ReactNode;
  /** What stands at the header's right end. */
  aside?: ReactNode;
  /** A row under the header that does not scroll. */
  toolbar?: ReactNode;
  children: ReactNode;
}

export function Screen({ title, lead, aside, toolbar, children }: Props) {
  return (
    <>
      <header className="flex h-11 shrink-0 items-center gap-3 border-b px-4">
        {lead}
        <h1 className="min-w-12 flex-1 truncate font-medium">{title}</h1>
        {aside}
      </header>
      {toolbar && <div className="flex shrink-0 flex-wrap items-center gap-1 border-b px-2 py-1">{toolbar}</div>}
      <div className="flex min-h-0 flex-1 flex-col overflow-y-auto">{children}</div>
    </>
  );
}
