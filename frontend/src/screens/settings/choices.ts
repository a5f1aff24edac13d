import { useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import type { Choice } from "../../components/Picker";
import { useStartup } from "../../shell/startup";
import { modes } from "../chat/modes";

const billing: Choice[] = [
  { value: "", label: "No", hint: "A subscription’s work is never handed to an agent that bills a key." },
  { value: "true", label: "Yes", hint: "A subscription’s work may be handed to an agent that bills a key." },
];

const snapshots: Choice[] = [
  { value: "", label: "On", hint: "Files are recorded around each run, so that you can review and undo its changes." },
  { value: "false", label: "Off", hint: "New runs can’t be reviewed or undone." },
];

function useHandoverTargets(): Choice[] {
  const runtimes = useStartup().runtimes.filter((runtime) => !runtime.needsConfig && runtime.capabilities.historySeed);
  const saved = useQuery({ queryKey: ["saved", "settings", "agents"], queryFn: () => call("agents", null), gcTime: 0 });
  const agents = (saved.data ?? []).filter(({ runtime }) => runtime.capabilities.historySeed);
  return [
    ...runtimes.map(({ id, name }) => ({ value: id, label: name })),
    ...agents.map(({ definition: { name = "" } }) => ({ value: name, label: name })),
  ];
}

/** Returns a setting's values, if it has a list of them. The empty one is its default. */
export function useChoices(name: string): Choice[] | undefined {
  const agents = useHandoverTargets();
  switch (name) {
    case "permission_mode":
      return modes;
    case "on_limit_billed":
      return billing;
    case "snapshots":
      return snapshots;
    case "on_limit":
      return [
        { value: "", label: "Stop", hint: "At a usage limit the run fails, and a chat offers to wait or hand over." },
        { value: "wait", label: "Wait for the reset", hint: "At a usage limit the run waits, and then resumes." },
        ...agents.map(({ value, label }) => ({
          value,
          label: `Hand over to ${label}`,
          hint: "At a usage limit that agent continues the work, with no wider permissions.",
        })),
      ];
    default:
      return undefined;
  }
}
