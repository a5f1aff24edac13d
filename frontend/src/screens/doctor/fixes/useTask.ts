import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../../../api/bridge";
import { refreshSaved } from "../../../api/queries";
import { useMachine } from "../../../shell/machine";

const newName = () => `${Date.now()}-${Math.random()}`;

/** Runs a long call of Go's, and follows what it prints. */
export function useTask<Result>(run: (task: string) => Promise<Result>) {
  const machine = useMachine();
  const [cancelled, setCancelled] = useState(false);
  const mutation = useMutation({ mutationFn: run, onSettled: refreshSaved });
  const { variables: name = "", isPending: running } = mutation;
  const progress = useQuery({
    // It is asked once more when the task ends, for its last lines.
    queryKey: ["task", name, running],
    queryFn: () => call("taskProgress", name, machine),
    enabled: name !== "",
    refetchInterval: running && 250,
    refetchIntervalInBackground: true,
    placeholderData: (earlier, query) => (query?.queryKey[1] === name ? earlier : undefined),
    gcTime: 0,
  });
  return {
    name,
    running,
    cancelled,
    result: mutation.data,
    error: cancelled ? null : mutation.error,
    lines: progress.data?.lines ?? [],
    address: progress.data?.address ?? "",
    question: progress.data?.question,
    start: () => {
      setCancelled(false);
      mutation.mutate(newName());
    },
    cancel: () => {
      setCancelled(true);
      if (running) void call("cancelTask", name, machine);
    },
  };
}
