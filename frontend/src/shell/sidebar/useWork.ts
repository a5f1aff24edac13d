import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { useShallow } from "zustand/react/shallow";
import { call } from "../../api/bridge";
import { refreshSessions } from "../../api/queries";
import type { Session } from "../../api/types";
import { useChats } from "../../screens/chat/chats";
import { navigate, sessionOf, useMemory, useRoute, type Route } from "../memory";
import { isLive, nextWaiting, sortWork } from "./work";

/** Returns the sidebar's sessions, and the query for them. */
export function useWork() {
  const states = useChats(
    useShallow(({ states }) =>
      Object.fromEntries(Object.entries(states).flatMap(([id, { state }]) => (isLive(state) ? [[id, state]] : []))),
    ),
  );
  const live = Object.keys(states).sort();
  const query = useQuery({
    queryKey: ["sessions", "inbox", live],
    queryFn: () => call("inbox", live),
    placeholderData: keepPreviousData,
    gcTime: 0,
    // A run that another program makes with the library pushes no updates.
    refetchInterval: ({ state }) =>
      state.data?.some(({ id, status }) => status === "running" && !live.includes(id)) ? 2000 : false,
  });
  const work = useMemo(() => sortWork(query.data ?? [], states), [query.data, states]);
  return { query, work };
}

/** A session that Paddock has never run opens as its transcript. */
export function routeOf({ id, status }: Session): Route {
  // Another machine's session has no status here until a sync after its first run, but it has a state.
  const hasRun = Boolean(status) || id in useChats.getState().states;
  return { screen: hasRun ? "chat" : "history", sessionId: id };
}

export function openNextRequest(waiting: Session[]) {
  const next = nextWaiting(waiting, sessionOf(useMemory.getState().route));
  if (next) navigate({ screen: "chat", sessionId: next.id });
}

/** Marks the session that is on screen as read, also when a run ends in it. */
export function useMarkRead(sessions: Session[] = []) {
  const openId = sessionOf(useRoute());
  const open = sessions.find(({ id }) => id === openId);
  useEffect(() => {
    if (open?.unread) void call("markRead", open.id).then(refreshSessions);
  }, [open]);
}
