import type { PermissionMode } from "../../api/types";
import type { Choice } from "../../components/Picker";

export const modes: Choice<PermissionMode | "">[] = [
  { value: "", label: "Default", hint: "The agent’s own setting, or Ask" },
  { value: "ask", label: "Ask", hint: "Asks before it changes anything" },
  { value: "accept-edits", label: "Accept edits", hint: "Edits this folder without asking" },
  { value: "plan", label: "Plan", hint: "Only reads and plans" },
  { value: "bypass", label: "Bypass", hint: "Never asks, whatever it runs" },
];
