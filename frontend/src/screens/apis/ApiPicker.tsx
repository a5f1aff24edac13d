import { Plug } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useApis } from "../../api/queries";
import { MenuPopup } from "../../components/Menu";
import { ChoiceText, PickerButton } from "../../components/Picker";
import { formatCount, formatTokens } from "../../format";
import { isAmong } from "../chat/removed";

interface Props {
  names: string[] | undefined;
  onChange: (names: string[] | undefined) => void;
  /** It is drawn even while there is nothing to pick. */
  always?: boolean;
  /** Those that the saved agent brings, which can't be taken off here. */
  fixed?: string[];
}

/** Picks the saved APIs whose tools an agent is offered. */
export function ApiPicker({ names = [], onChange, always = false, fixed = [] }: Props) {
  const apis = useApis().data ?? [];
  const attached = [...fixed, ...names.filter((name) => !isAmong(fixed, name))];
  const saved = apis.map(({ name }) => name);
  const choices = [
    ...apis.map(({ name, tools, weight }) => ({
      value: name,
      label: name,
      hint: isAmong(fixed, name)
        ? "Set in the agent"
        : `${formatCount(tools, "tool")} · ≈${formatTokens(weight)} tokens`,
    })),
    ...attached
      .filter((name) => !isAmong(saved, name))
      .map((name) => ({ value: name, label: name, hint: "Not saved here" })),
  ];
  if (choices.length === 0 && !always) return null;
  const toggle = (name: string, on: boolean) => {
    const next = on ? [...names, name] : names.filter((other) => !isAmong([name], other));
    onChange(next.length > 0 ? next : undefined);
  };
  return (
    <DropdownMenu.Root>
      <DropdownMenu.Trigger asChild>
        <PickerButton label="Attached APIs" icon={Plug}>
          {attached.join(", ") || "No APIs"}
        </PickerButton>
      </DropdownMenu.Trigger>
      <MenuPopup heading={choices.length > 0 ? "Offer the tools of" : "Import one on the APIs screen."}>
        {choices.map((choice) => (
          <DropdownMenu.CheckboxItem
            key={choice.value}
            className="popup-item"
            checked={isAmong(attached, choice.value)}
            disabled={isAmong(fixed, choice.value)}
            onCheckedChange={(on) => toggle(choice.value, on)}
          >
            <ChoiceText choice={choice} chosen={isAmong(attached, choice.value)} />
          </DropdownMenu.CheckboxItem>
        ))}
      </MenuPopup>
    </DropdownMenu.Root>
  );
}
