import { BookOpen } from "lucide-react";
import { IconButton } from "../../components/Button";

/** Gives the agent the tools that read the project's earlier sessions. */
export function HistorySwitch({ on, onChange }: { on: boolean; onChange: (on: boolean) => void }) {
  return (
    <IconButton
      role="switch"
      aria-checked={on}
      label="Let the agent read this project’s history"
      className={on ? "w-auto! bg-selected px-2! text-ink!" : ""}
      onClick={() => onChange(!on)}
    >
      <BookOpen className={on ? "text-accent" : ""} />
      {on && <span className="max-lg:hidden">Memory</span>}
    </IconButton>
  );
}
