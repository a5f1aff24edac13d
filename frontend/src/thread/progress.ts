import type { Context, PlanItem, RunEvent } from "../api/types";

/** What a session has last reported of itself. */
export interface Progress {
  todos: PlanItem[];
  context?: Context;
}

export const noProgress: Progress = { todos: [] };

/** Returns the progress after the events. It keeps its identity if they don't change it. */
export const foldProgress = (progress: Progress, events: readonly RunEvent[]) => events.reduce(apply, progress);

function apply(progress: Progress, event: RunEvent): Progress {
  if (event.parentId) return progress; // A subagent has a list and a context of its own.
  switch (event.type) {
    case "plan":
      return { ...progress, todos: event.items };
    case "context":
      return { ...progress, context: { usedTokens: event.usedTokens, maxTokens: event.maxTokens } };
    case "notice":
      // The last figure no longer holds, and the agent may not give another until its next answer.
      return event.code === "compacted" ? { ...progress, context: undefined } : progress;
    case "user_input": {
      const isFinished = progress.todos.length > 0 && progress.todos.every(({ status }) => status === "completed");
      return isFinished ? { ...progress, todos: [] } : progress;
    }
    default:
      return progress;
  }
}
