import { useQuery } from "@tanstack/react-query";
import { useOpenFix } from "./open";

/** Loads the dialogs when the first is opened. */
export function FixHost() {
  const { fix } = useOpenFix();
  const { data: Loaded } = useQuery({
    queryKey: ["screen", "fixes"],
    queryFn: async () => (await import("./FixDialog")).FixDialog,
    enabled: !!fix,
    staleTime: Infinity,
    gcTime: Infinity,
  });
  return fix && Loaded && <Loaded key={JSON.stringify(fix)} fix={fix} />;
}
