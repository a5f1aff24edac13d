// The dialog that fixes a finding. It belongs to the window, so it stays while the cards below it move.

import { create } from "zustand";

/** A runtime, and one of its named accounts or "". */
export interface Who {
  id: string;
  account: string;
}

export type OpenFix =
  | ({ kind: "install" | "sign-in" | "details" | "add-account" } & Who)
  | { kind: "set-key"; name: string }
  | { kind: "move-keys" | "repair" };

export const useOpenFix = create<{ fix?: OpenFix }>(() => ({}));

export const openFix = (fix: OpenFix) => useOpenFix.setState({ fix });

export const closeFix = () => useOpenFix.setState({ fix: undefined });
