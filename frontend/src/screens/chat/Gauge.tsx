import { Popover } from "radix-ui";
import type { ReactNode } from "react";
import { Button } from "../../components/Button";
import { focusMessageBox } from "./focus";

/** From this percentage on, a context or a quota is nearly full. */
export const nearlyFull = 80;

interface Props {
  label: string;
  percent: number;
  text: string;
  children: ReactNode;
}

/** A small ring under the message box, which opens its details. */
export function Gauge({ label, percent, text, children }: Props) {
  const colour = percent >= 100 ? "text-bad!" : percent >= nearlyFull ? "text-warn!" : "";
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <Button look="quiet" className={`h-6! px-1.5! text-xs tabular-nums ${colour}`}>
          <svg aria-hidden viewBox="0 0 16 16" className="size-3.5 -rotate-90 fill-none stroke-[2.5]">
            <circle cx="8" cy="8" r="6" className="stroke-line-strong" />
            <circle cx="8" cy="8" r="6" pathLength="100" strokeDasharray={`${percent} 100`} stroke="currentColor" />
          </svg>
          <span className="first-letter:uppercase">{text}</span>
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label={label}
          side="top"
          align="end"
          sideOffset={6}
          collisionPadding={8}
          className="popup w-96 space-y-2.5 p-3"
          onCloseAutoFocus={focusMessageBox}
        >
          {children}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
