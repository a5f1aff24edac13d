import { useQuery } from "@tanstack/react-query";
import { MachineContext } from "../../../shell/machine";
import { useOpenFix } from "./open";

/** Loads the dialogs when the first is opened. */
export function FixHost() {
  const { fix, machine } = useOpenFix();
  const { data: Loaded } = useQuery({
    queryKey: ["screen", "fixes"],
    queryFn: async () => (await import("./FixDialog")).FixDialog,
    enabled: !!fix,
    staleTime: Infinity,
    gcTime: Infinity,
  });
  return (
    <MachineContext value={machine}>{fix && Loaded && <Loaded key={JSON.stringify(fix)} fix={fix} />}</MachineContext>
  );
}
