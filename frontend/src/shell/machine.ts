import { createContext, use } from "react";

/** The machine that a screen or a dialog is about. This computer has no name. */
export const MachineContext = createContext("");

export const useMachine = () => use(MachineContext);

/** Names a folder or an agent together with its machine. */
export const withMachine = (name: string, machine = "") => (machine ? `${name} on ${machine}` : name);

/** Writes a folder as scp does: "box:/srv/shop". */
export const addressOf = (dir: string, machine = "") => (machine ? `${machine}:${dir}` : dir);

/** History and Usage call this computer "local". */
export const machineName = (machine: string) => (machine === "" || machine === "local" ? "This computer" : machine);

/** Reads what addressOf wrote of a whole path. A drive of Windows is followed by a backslash. */
export function locationOf(address: string): { dir: string; machine?: string } {
  const [, machine, dir = address] = /^([^/\\:]+):(\/.*)$/s.exec(address) ?? [];
  return { dir, machine };
}
