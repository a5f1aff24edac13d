import { useQuery } from "@tanstack/react-query";
import type { ComponentType } from "react";

/**
 * Loads a screen's code on first use, so that the window opens sooner and holds less.
 * React's own lazy would keep the screen blank for 300 ms.
 */
export function onDemand<Props extends object>(name: string, load: () => Promise<ComponentType<Props>>) {
  return function OnDemand(props: Props) {
    const { data: Loaded } = useQuery({
      queryKey: ["screen", name],
      queryFn: load,
      staleTime: Infinity,
      gcTime: Infinity,
      throwOnError: true,
    });
    return Loaded && <Loaded {...props} />;
  };
}
