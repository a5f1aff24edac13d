// Where the user is in History. It outlasts a visit to a transcript, but is never
// saved: what is searched for may be a secret.

import { create } from "zustand";
import type { Role, Scope } from "../../api/types";

interface View {
  text: string;
  role: Role | "";
  scope: Scope;
  /** The row that Enter opens. */
  active: number;
}

export const useView = create<View>(() => ({ text: "", role: "", scope: {}, active: 0 }));

export const narrow = (change: Partial<View>) => useView.setState({ ...change, active: 0 });

/** The words and phrases of a query. */
export const termsOf = (text: string) =>
  Array.from(text.matchAll(/["“„]([^"“”]+)(?:["“”](?:\s|$)|$)|\S+/g), (found) => found[1] ?? found[0]);
