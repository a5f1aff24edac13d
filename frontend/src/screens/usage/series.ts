import type { UsageRow } from "../../api/types";
import { formatSpent, formatTokens, tokensOf } from "../../format";
import type { Series } from "./Tip";

const counted = (name: string, colour: string, of: (row: UsageRow) => number): Series => ({
  name,
  colour,
  of,
  format: (row) => formatTokens(of(row)),
});

export const tokenKinds = [
  counted("Output", "var(--color-code-number)", (row) => row.outputTokens),
  counted("Input", "var(--color-code-name)", (row) => row.inputTokens),
  counted("Cache write", "var(--color-code-keyword)", (row) => row.cacheWriteTokens),
  counted("Cache read", "var(--color-line-strong)", (row) => row.cacheReadTokens),
];

export const allTokens = counted("Tokens", "var(--color-line-strong)", tokensOf);

export const cost: Series = {
  name: "Cost",
  colour: "var(--color-accent)",
  of: (row) => row.costUsd ?? 0,
  format: formatSpent,
};
