import type { Usage } from "../../api/types";

/** Explains the "+" after a cost. */
export const costNote = (usage: Usage) => (usage.costPartial ? "Leaves out tokens that have no price" : undefined);
