import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { filesQuery, queryClient } from "../../api/queries";
import type { ChatSettings, RuntimeInfo } from "../../api/types";
import { useCommands } from "./commands";
import { matchCommands, type Trigger } from "./completion";

export interface Suggestion {
  value: string;
  arguments?: string;
  description?: string;
}

/** Returns the suggestions for the word at the caret, and which of them is selected. */
export function useCompletion(runtime: RuntimeInfo, settings: ChatSettings, trigger: Trigger | undefined) {
  const { dir, machine } = settings;
  const query = trigger?.query ?? "";
  const takesFiles = runtime.capabilities.fileMentions && dir !== "";
  const wantsFiles = takesFiles && trigger?.kind === "file";
  const wantsCommands = runtime.capabilities.commands && trigger?.kind === "command";
  const commands = useCommands(runtime, settings, wantsCommands);
  const files = useQuery({
    ...filesQuery(dir, query, machine),
    enabled: wantsFiles,
    placeholderData: keepPreviousData,
  });
  const [selection, setSelection] = useState({ query, index: 0 });

  // A folder's first search has to list it, so that is done before it is needed.
  useEffect(() => {
    if (takesFiles) void queryClient.query(filesQuery(dir, "", machine)).catch(() => undefined);
  }, [takesFiles, dir, machine]);

  let suggestions: Suggestion[] = [];
  if (wantsFiles) suggestions = (files.data ?? []).map((path) => ({ value: path }));
  if (wantsCommands) {
    suggestions = matchCommands(commands.data ?? [], query).map(({ name, argumentHint, description }) => ({
      value: name,
      arguments: argumentHint,
      description,
    }));
  }
  const selected = selection.query === query && selection.index < suggestions.length ? selection.index : 0;
  const isSearching = wantsFiles && (files.isPending || files.isPlaceholderData);

  return {
    suggestions,
    selected,
    isLoading: wantsCommands && commands.isPending,
    isOpen: suggestions.length > 0 || isSearching,
    select: (index: number) => setSelection({ query, index: (index + suggestions.length) % suggestions.length }),
    /** Typing may be ahead of the search, whose answer then counts. */
    async chosen() {
      if (!isSearching) return suggestions[selected]?.value;
      const [best] = await queryClient.query(filesQuery(dir, query, machine));
      return best;
    },
  };
}
