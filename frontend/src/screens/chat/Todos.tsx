import { ChevronDown, Circle, CircleCheck, CircleDot, ListChecks } from "lucide-react";
import { useState } from "react";
import type { PlanItem } from "../../api/types";

const marks: Record<string, { icon: typeof Circle; label: string; iconLook: string; textLook: string }> = {
  completed: { icon: CircleCheck, label: "Done", iconLook: "text-good", textLook: "text-muted line-through" },
  in_progress: { icon: CircleDot, label: "In progress", iconLook: "text-accent", textLook: "font-medium" },
};
const pending = { icon: Circle, label: "To do", iconLook: "text-muted", textLook: "" };

interface Props {
  items: PlanItem[];
  /** It is one line until the user opens it. */
  compact: boolean;
  /** It shows its items also once they are all done. */
  open?: boolean;
}

/** The agent's to-do list, as it stands. */
export function Todos({ items, compact, open: showsDone = false }: Props) {
  const [chosen, setChosen] = useState<boolean>();
  if (items.length === 0) return null;
  const done = items.filter(({ status }) => status === "completed").length;
  const current = items.find(({ status }) => status === "in_progress");
  const open = chosen ?? ((showsDone || done < items.length) && !compact);
  return (
    <section aria-label="To-dos" className="flex min-h-8.5 shrink-[100] flex-col rounded-xl border bg-panel">
      <button
        type="button"
        aria-expanded={open}
        className="flex h-8 shrink-0 items-center gap-2 rounded-xl px-3.5 text-left"
        onClick={() => setChosen(!open)}
      >
        <ListChecks className="text-muted" />
        <span className="font-medium whitespace-nowrap">To-dos</span>
        <span className="flex-1 truncate text-muted">{!open && current?.text}</span>
        <span className="text-xs whitespace-nowrap text-muted tabular-nums">
          {done} of {items.length} done
        </span>
        <ChevronDown className={`text-muted ${open ? "" : "rotate-180"}`} />
      </button>
      {open && (
        <ul tabIndex={0} className="max-h-[min(11rem,20vh)] space-y-1 overflow-y-auto px-3.5 pb-2.5">
          {items.map((item, index) => (
            <Todo key={index} item={item} />
          ))}
        </ul>
      )}
    </section>
  );
}

function Todo({ item }: { item: PlanItem }) {
  const { icon: Icon, label, iconLook, textLook } = marks[item.status] ?? pending;
  return (
    <li className="flex gap-2">
      <Icon role="img" aria-label={label} className={`mt-0.75 ${iconLook}`} />
      <span className={`wrap-anywhere ${textLook}`}>{item.text}</span>
    </li>
  );
}
