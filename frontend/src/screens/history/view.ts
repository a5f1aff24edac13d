// Where the user is in History. It outlasts a visit to a transcript, but is never
// saved: what is searched for may be a secret.

import { create } from "zustand";
import type { Role, Scope } from "../../api/types";

export type Order = "newest" | "relevance";

export interface Search {
  text: string;
  role: Role | "";
  scope: Scope;
  order: Order;
  /** The most hits that are shown. */
  limit: number;
}

interface View extends Search {
  /** What is looked for in a transcript, while its find bar is open. */
  find?: { sessionId: string; text: string };
  /** The row that Enter opens. */
  active: number;
}

const atTheTop = { limit: 100, active: 0 };

export const useView = create<View>(() => ({ text: "", role: "", scope: {}, order: "newest", ...atTheTop }));

export const narrow = (change: Partial<View>) => useView.setState({ ...change, ...atTheTop });

export const findIn = (sessionId: string, text: string) => useView.setState({ find: { sessionId, text } });

/** The words and phrases of a query. */
export const termsOf = (text: string) =>
  Array.from(text.matchAll(/["“„]([^"“”]+)(?:["“”](?:\s|$)|$)|\S+/g), (found) => found[1] ?? found[0]);
