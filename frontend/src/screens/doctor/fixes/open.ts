// The dialog that fixes a finding. It belongs to the window, so it stays while the cards below it move.

import { create } from "zustand";
import { useMachine } from "../../../shell/machine";

/** A runtime, and one of its named accounts or "". */
export interface Who {
  id: string;
  account: string;
}

export type OpenFix =
  | ({ kind: "install" | "sign-in" | "details" | "add-account" } & Who)
  | { kind: "set-key"; name: string }
  | { kind: "move-keys" | "repair" };

export const useOpenFix = create<{ fix?: OpenFix; machine: string }>(() => ({ machine: "" }));

export const openFix = (fix: OpenFix, machine: string) => useOpenFix.setState({ fix, machine });

/** Returns openFix for the machine that the screen is about. */
export function useFixOpener() {
  const machine = useMachine();
  return (fix: OpenFix) => openFix(fix, machine);
}

export const closeFix = () => useOpenFix.setState({ fix: undefined });
