import { ChevronRight } from "lucide-react";
import { createContext, use, useState, type ReactNode } from "react";

/** Keeps what the user has opened or closed, by id, for when it is drawn again. */
export const ToggledContext = createContext<Map<string, boolean> | undefined>(undefined);

interface Props {
  id: string;
  /** Whether it is open until the user says otherwise. */
  open: boolean;
  heading: ReactNode;
  children: ReactNode;
}

/** One line of an agent's work, which opens to show more. */
export function Disclosure({ id, open: openByDefault, heading, children }: Props) {
  const toggled = use(ToggledContext);
  const [chosen, setChosen] = useState(() => toggled?.get(id));
  const open = chosen ?? openByDefault;
  const toggle = () => {
    toggled?.set(id, !open);
    setChosen(!open);
  };
  return (
    <div>
      <div className="-mx-2">
        <button
          type="button"
          aria-expanded={open}
          className="group flex h-7 w-full items-center gap-2 rounded-md px-2 text-left text-muted hover:bg-hover"
          onClick={toggle}
        >
          {heading}
          <ChevronRight className={open ? "rotate-90" : "invisible group-hover:visible group-focus-visible:visible"} />
        </button>
      </div>
      {open && <div className="pt-0.5 pb-1.5">{children}</div>}
    </div>
  );
}
