import { Plug } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useApis } from "../../api/queries";
import { ChoiceText, PickerButton } from "../../components/Picker";
import { counted, formatTokens } from "../../format";

interface Props {
  names: string[] | undefined;
  onChange: (names: string[] | undefined) => void;
  /** It is drawn even while there is nothing to pick. */
  always?: boolean;
}

/** Picks the saved APIs whose tools an agent is offered. */
export function ApiPicker({ names = [], onChange, always = false }: Props) {
  const apis = useApis().data ?? [];
  const choices = [
    ...apis.map(({ name, tools, weight }) => ({
      value: name,
      label: name,
      hint: `${counted(tools, "tool")} · ≈${formatTokens(weight)} tokens`,
    })),
    ...names
      .filter((name) => !apis.some((api) => api.name === name))
      .map((name) => ({ value: name, label: name, hint: "Not saved here" })),
  ];
  if (choices.length === 0 && !always) return null;
  const toggle = (name: string, on: boolean) => {
    const next = on ? [...names, name] : names.filter((other) => other !== name);
    onChange(next.length > 0 ? next : undefined);
  };
  return (
    <DropdownMenu.Root>
      <DropdownMenu.Trigger asChild>
        <PickerButton label="Attached APIs" icon={Plug}>
          {names.join(", ") || "No APIs"}
        </PickerButton>
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="start"
          sideOffset={6}
          collisionPadding={8}
          className="popup max-h-(--radix-dropdown-menu-content-available-height) min-w-44 overflow-y-auto"
        >
          <DropdownMenu.Label className="px-2 py-1 text-xs text-muted">
            {choices.length > 0 ? "Offer the tools of" : "Import one on the APIs screen."}
          </DropdownMenu.Label>
          {choices.map((choice) => (
            <DropdownMenu.CheckboxItem
              key={choice.value}
              className="popup-item"
              checked={names.includes(choice.value)}
              onCheckedChange={(on) => toggle(choice.value, on)}
            >
              <ChoiceText choice={choice} chosen={names.includes(choice.value)} />
            </DropdownMenu.CheckboxItem>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
