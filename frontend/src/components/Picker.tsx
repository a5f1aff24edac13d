import { Check, ChevronDown, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ComponentProps } from "react";
import { Button } from "./Button";
import { MenuPopup } from "./Menu";

export interface Choice<Value extends string = string> {
  value: Value;
  label: string;
  hint?: string;
}

interface Props<Value extends string> {
  label: string;
  icon: LucideIcon;
  value: Value;
  choices: Choice<Value>[];
  onChange: (value: Value) => void;
  /** What the button says while the value is empty. */
  placeholder?: string;
  disabled?: boolean;
}

/** Picks one of a few values. */
export function Picker<Value extends string>({ value, choices, onChange, placeholder, ...button }: Props<Value>) {
  const chosen = choices.find((choice) => choice.value === value)?.label ?? value;
  return (
    <DropdownMenu.Root>
      <DropdownMenu.Trigger asChild disabled={button.disabled}>
        <PickerButton {...button}>{value ? chosen : (placeholder ?? chosen)}</PickerButton>
      </DropdownMenu.Trigger>
      <MenuPopup heading={button.label}>
        <DropdownMenu.RadioGroup value={value}>
          {choices.map((choice) => (
            <DropdownMenu.RadioItem
              key={choice.value}
              value={choice.value}
              onSelect={() => onChange(choice.value)}
              className="popup-item"
            >
              <ChoiceText choice={choice} chosen={choice.value === value} />
            </DropdownMenu.RadioItem>
          ))}
        </DropdownMenu.RadioGroup>
      </MenuPopup>
    </DropdownMenu.Root>
  );
}

type ButtonProps = ComponentProps<"button"> & { label: string; icon: LucideIcon };

export function PickerButton({ label, icon: Icon, children, ...props }: ButtonProps) {
  return (
    <Button look="quiet" className="relative max-w-48 min-w-0 px-2! max-lg:px-1.5! disabled:opacity-100" {...props}>
      <Icon />
      <span className="sr-only">{label}:</span>
      <span className="truncate">{children}</span>
      {!props.disabled && <ChevronDown className="size-3! opacity-60 max-lg:hidden" />}
    </Button>
  );
}

export function ChoiceText({ choice, chosen }: { choice: Choice; chosen: boolean }) {
  return (
    <>
      <span className="min-w-0 flex-1">
        <span className="block truncate">{choice.label}</span>
        {choice.hint && <span className="block truncate text-xs text-muted">{choice.hint}</span>}
      </span>
      <Check className={chosen ? "text-accent" : "invisible"} />
    </>
  );
}
