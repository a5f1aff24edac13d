import type { LucideIcon } from "lucide-react";
import { Popover } from "radix-ui";
import { useState, type KeyboardEvent } from "react";
import { messageOf } from "../api/bridge";
import { useRefocus } from "./Menu";
import { ChoiceText, PickerButton, type Choice } from "./Picker";
import { suggestions } from "./suggestions";

interface Props {
  label: string;
  icon: LucideIcon;
  /** What the button says. */
  text: string;
  prompt: string;
  value: string;
  choices: Choice[];
  onChange: (value: string) => void;
  /** If this rejects a value, the picker stays open and says why. */
  check?: (value: string) => Promise<unknown>;
  disabled?: boolean;
  /** More items, below the choices. */
  actions?: { icon: LucideIcon; label: string; run: () => void }[];
}

/** Picks a suggested value, or any that is typed. */
export function OpenPicker({ text, prompt, value, choices, onChange, check, actions, ...button }: Props) {
  const [open, setOpen] = useState(false);
  const [typed, setTyped] = useState("");
  const [problem, setProblem] = useState("");
  const refocus = useRefocus();
  const toggle = (open: boolean) => {
    setOpen(open);
    setTyped("");
    setProblem("");
  };
  const choose = async (value: string) => {
    try {
      if (check) await check(value);
    } catch (error) {
      setProblem(messageOf(error));
      return;
    }
    toggle(false);
    onChange(value);
  };
  const wanted = typed.trim();
  const shown = suggestions(choices, wanted);
  const onEnter = wanted ? shown[0] : undefined;

  return (
    <Popover.Root open={open} onOpenChange={toggle}>
      <Popover.Trigger asChild disabled={button.disabled}>
        <PickerButton {...button}>{text}</PickerButton>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          align="start"
          sideOffset={6}
          collisionPadding={8}
          className="popup w-80"
          onKeyDown={moveFocus}
          onCloseAutoFocus={refocus}
        >
          <form
            className="peer p-1"
            onSubmit={(event) => {
              event.preventDefault();
              if (onEnter) void choose(onEnter.value);
            }}
          >
            <input
              aria-label={prompt}
              placeholder={prompt}
              spellCheck={false}
              className="field"
              value={typed}
              onChange={(event) => {
                setTyped(event.target.value);
                setProblem("");
              }}
            />
            {problem && (
              <p role="alert" className="px-1 pt-1.5 text-xs whitespace-pre-wrap text-bad wrap-anywhere">
                {problem}
              </p>
            )}
          </form>
          <div className="max-h-64 overflow-y-auto peer-focus-within:*:data-on-enter:bg-selected">
            {shown.map((choice) => (
              <button
                key={choice.value}
                type="button"
                data-on-enter={choice === onEnter || undefined}
                className="popup-item"
                onClick={() => void choose(choice.value)}
              >
                <ChoiceText choice={choice} chosen={choice.value === value} />
              </button>
            ))}
          </div>
          {actions?.map(({ icon: Icon, label, run }) => (
            <Popover.Close key={label} className="popup-item" onClick={run}>
              <Icon className="text-muted" /> {label}
            </Popover.Close>
          ))}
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
  const focused = items.findIndex((item) => item === document.activeElement);
  items[focused + step]?.focus();
}
