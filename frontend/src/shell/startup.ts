import { createContext, use } from "react";
import type { Startup } from "../api/types";
import { useMachine } from "./machine";

export const StartupContext = createContext<Startup | null>(null);

export function useStartup() {
  const startup = use(StartupContext);
  if (!startup) throw new Error("The window has not started.");
  return startup;
}

/** Returns a function that names a runtime, or a tool whose history is only read. */
export function useRuntimeName() {
  const { runtimes, sources } = useStartup();
  return (id: string) => [...sources, ...runtimes].find((runtime) => runtime.id === id)?.name ?? id;
}

/** Writes a home folder as "~". */
export const shortPath = (path: string, home = "") =>
  home && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;

/** Returns a function that writes this computer's home folder as "~". */
export function useShortPath() {
  const startup = useStartup();
  const home = useMachine() ? "" : startup.home;
  return (path: string) => shortPath(path, home);
}
