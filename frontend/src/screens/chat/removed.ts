// The window remembers what was last chosen, and any of it may have been removed since.

import type { Account, ChatSettings } from "../../api/types";

/** What is saved now. A list that has not been read yet is left out, and removes nothing. */
export interface Saved {
  accounts?: Pick<Account, "name" | "runtime">[];
  apis?: { name: string }[];
}

/** Saved names match in any letter case. */
export const isAmong = (names: string[], name: string) =>
  names.some((other) => other.toLowerCase() === name.toLowerCase());

/** Returns the settings without an account or an API that no longer exists. */
export function withoutRemoved(settings: ChatSettings, saved: Saved): ChatSettings {
  const kept = { ...settings };
  if (kept.account && saved.accounts) {
    const names = saved.accounts.filter(({ runtime }) => runtime === kept.runtime).map(({ name }) => name);
    if (!isAmong(["default", ...names], kept.account)) kept.account = undefined;
  }
  if (kept.apis && saved.apis) {
    const names = saved.apis.map(({ name }) => name);
    const apis = kept.apis.filter((name) => isAmong(names, name));
    kept.apis = apis.length > 0 ? apis : undefined;
  }
  return kept;
}
