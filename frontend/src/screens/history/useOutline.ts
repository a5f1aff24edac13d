import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useRef } from "react";
import { call } from "../../api/bridge";
import type { Entry, Session } from "../../api/types";

/** A session's steps. When the session has moved on, only the steps that changed are read and sent. */
export function useOutline(session: Session | undefined) {
  const held = useRef({ version: 0, entries: [] as Entry[] });
  const sessionId = session?.id ?? "";
  return useQuery({
    queryKey: ["outline", sessionId, session?.updatedAt, session?.status, session?.usage.outputTokens],
    queryFn: async () => {
      const before = held.current;
      const { version, kept, entries } = await call("outline", { sessionId, since: before.version });
      held.current = { version, entries: before.entries.slice(0, kept).concat(entries) };
      return held.current.entries;
    },
    enabled: !!session,
    placeholderData: keepPreviousData,
    structuralSharing: false,
    staleTime: Infinity,
    gcTime: 0,
  });
}
