import { UserRound } from "lucide-react";
import { useAccounts } from "../../api/queries";
import type { ChatSettings } from "../../api/types";
import { Picker } from "../../components/Picker";
import { useDefaults } from "./settings";

interface Props {
  settings: ChatSettings;
  /** A session stays on the account that it began on. */
  disabled: boolean;
  onChange: (settings: ChatSettings) => void;
}

/** Shows the account in force, for a runtime that has named ones. */
export function AccountPicker({ settings, disabled, onChange }: Props) {
  const accounts = useAccounts().data?.filter(({ runtime }) => runtime === settings.runtime) ?? [];
  const inForce = useDefaults(settings)?.account;
  const names = new Set(accounts.map(({ name }) => name));
  if (settings.account && settings.account !== "default") names.add(settings.account); // It may have been removed.
  if (names.size === 0) return null;
  const choices = [
    { value: "default", label: "Default account", hint: "The one that the agent uses in a terminal" },
    ...[...names].map((name) => ({ value: name, label: name })),
  ];
  return (
    <Picker
      label="Account"
      icon={UserRound}
      disabled={disabled}
      value={settings.account || inForce || "default"}
      choices={choices}
      onChange={(account) => onChange({ ...settings, account })}
    />
  );
}
