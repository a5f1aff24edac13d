import { createContext, use } from "react";
import type { Startup } from "../api/types";

export const StartupContext = createContext<Startup | null>(null);

export function useStartup() {
  const startup = use(StartupContext);
  if (!startup) throw new Error("The window has not started.");
  return startup;
}

/** All that a session can belong to: the runtimes, and the tools whose history is only read. */
function useSessionRuntimes() {
  const { runtimes, sources } = useStartup();
  return [...runtimes, ...sources.filter((source) => !runtimes.some(({ id }) => id === source.id))];
}

export function useRuntimeName() {
  const runtimes = useSessionRuntimes();
  return (id: string) => runtimes.find((runtime) => runtime.id === id)?.name ?? id;
}

/** Returns a function that writes the home folder as "~". */
export function useShortPath() {
  const { home } = useStartup();
  return (path: string) => (home && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path);
}
