import { useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";

/** Where history comes from, and what each source has yielded. */
export function useSources() {
  return useQuery({ queryKey: ["sessions", "sources"], queryFn: () => call("historySources", null) });
}
