import { QueryObserver } from "@tanstack/react-query";
import { expect, test, vi } from "vitest";
import { queryClient, refreshSessions } from "./queries";

test("a change during a query's first fetch is not lost", async () => {
  let stored = "before";
  const queryFn = vi.fn(() => Promise.resolve(stored));
  const observer = new QueryObserver(queryClient, { queryKey: ["sessions", "facts"], queryFn });
  const leave = observer.subscribe(() => undefined);
  stored = "after";
  refreshSessions();
  await expect.poll(() => observer.getCurrentResult().data, { timeout: 4000 }).toBe("after");
  expect(queryFn).toHaveBeenCalledTimes(2);
  leave();
});
