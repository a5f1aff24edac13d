import type { Entry } from "../../api/types";

/** A step, or the heading of a subagent's steps. */
export type Row = { key: string; entry: Entry } | { key: string; subagent: string; task: string; steps: number };

/** Lays an outline out, without the steps of subagents that are closed. */
export function rowsOf(entries: Entry[], open: ReadonlySet<string>) {
  const rows: Row[] = [];
  let heading: Extract<Row, { subagent: string }> | undefined;
  for (const entry of entries) {
    const { subagent } = entry;
    if (subagent && heading?.subagent !== subagent) {
      heading = { key: `subagent ${entry.id}`, subagent, task: entry.label ?? "", steps: 0 };
      rows.push(heading);
    }
    if (subagent && heading) heading.steps++;
    if (!subagent || open.has(subagent)) rows.push({ key: entry.id, entry });
  }
  return rows;
}

export const holds = (entry: Entry, messageId?: string) =>
  !!messageId && (entry.id === messageId || entry.outcomeId === messageId);

/** The user's own prompts, with their places among the rows. */
export const promptsOf = (rows: Row[]) =>
  rows.flatMap((row, index) =>
    "entry" in row && row.entry.role === "user" && !row.entry.subagent
      ? { index, label: row.entry.label, undone: row.entry.undone }
      : [],
  );

export type Prompt = ReturnType<typeof promptsOf>[number];
