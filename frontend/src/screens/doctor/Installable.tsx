import { Fence } from "lucide-react";
import type { Report } from "../../api/types";
import { Fix } from "../../components/Fix";

/** The agents that are not installed, each with the command that installs it. */
export function Installable({ reports }: { reports: Report[] }) {
  return (
    <ul className="divide-y rounded-lg border">
      {reports.map(({ id, name, checks }) => (
        <li key={id} className="grid grid-cols-[8rem_1fr] items-center gap-3 py-2 pr-2 pl-4">
          <span className="font-medium">{name}</span>
          <Fix text={checks[0]?.fix ?? ""} />
        </li>
      ))}
    </ul>
  );
}

export function Welcome({ reports }: { reports: Report[] }) {
  return (
    <section className="space-y-4">
      <div className="space-y-1.5 py-2">
        <Fence className="size-6! text-accent" />
        <h2 className="text-lg font-semibold">Welcome to Paddock</h2>
        <p className="text-base text-muted">
          Paddock runs the coding agents on your machine, and has found none yet. Install one in a terminal, then choose
          “Check again”. Paddock will tell you how to sign in.
        </p>
      </div>
      <Installable reports={reports} />
    </section>
  );
}
