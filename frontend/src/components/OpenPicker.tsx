import type { LucideIcon } from "lucide-react";
import { Popover } from "radix-ui";
import { useState, type KeyboardEvent, type ReactNode } from "react";
import { ChoiceText, PickerButton, type Choice } from "./Picker";

interface Props {
  label: string;
  icon: LucideIcon;
  /** What the button says. */
  text: string;
  prompt: string;
  value: string;
  choices: Choice[];
  onChange: (value: string) => void;
  disabled?: boolean;
  /** One more item, below the choices. */
  action?: { content: ReactNode; run: () => void };
}

/** Picks a suggested value, or any that is typed. */
export function OpenPicker({ text, prompt, value, choices, onChange, action, ...button }: Props) {
  const [open, setOpen] = useState(false);
  const [typed, setTyped] = useState("");
  const toggle = (open: boolean) => {
    setOpen(open);
    setTyped("");
  };
  const choose = (value: string) => {
    toggle(false);
    onChange(value);
  };
  const wanted = typed.trim();
  const shown = choices.filter((choice) =>
    `${choice.label} ${choice.value}`.toLowerCase().includes(wanted.toLowerCase()),
  );
  if (wanted && !shown.some((choice) => choice.value === wanted))
    shown.push({ value: wanted, label: `Use “${wanted}”` });

  return (
    <Popover.Root open={open} onOpenChange={toggle}>
      <Popover.Trigger asChild disabled={button.disabled}>
        <PickerButton {...button}>{text}</PickerButton>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content align="start" sideOffset={6} collisionPadding={8} className="popup w-80" onKeyDown={moveFocus}>
          <form
            className="p-1"
            onSubmit={(event) => {
              event.preventDefault();
              const exact = shown.find((choice) => choice.value === wanted);
              if (wanted) choose((exact ?? shown[0])?.value ?? wanted);
            }}
          >
            <input
              aria-label={prompt}
              placeholder={prompt}
              spellCheck={false}
              className="field"
              value={typed}
              onChange={(event) => setTyped(event.target.value)}
            />
          </form>
          <div className="max-h-64 overflow-y-auto">
            {shown.map((choice) => (
              <button key={choice.value} type="button" className="popup-item" onClick={() => choose(choice.value)}>
                <ChoiceText choice={choice} chosen={choice.value === value} />
              </button>
            ))}
          </div>
          {action && (
            <Popover.Close className="popup-item" onClick={action.run}>
              {action.content}
            </Popover.Close>
          )}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>("input, button")];
  items[items.findIndex((item) => item === document.activeElement) + step]?.focus();
}
