// What the pickers have chosen. Go keeps a session's settings; the window keeps those for a new chat.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { create } from "zustand";
import { call } from "../../api/bridge";
import type { ChatSettings } from "../../api/types";
import { navigate, remember, sessionOf, useMemory } from "../../shell/memory";
import { useStartup } from "../../shell/startup";
import { changeChat } from "./chats";
import { moveDraft } from "./draft";
import type { Location } from "./useFolders";

/** What was chosen for a new chat since the window opened. */
const useChosen = create<{ settings?: ChatSettings }>(() => ({}));

/** Bypass must be chosen for each chat, and again after a restart. */
const withoutBypass = (settings: ChatSettings): ChatSettings =>
  settings.permissionMode === "bypass" ? { ...settings, permissionMode: undefined } : settings;

export function useNewChatSettings(): ChatSettings | undefined {
  const { home } = useStartup();
  const chosen = useChosen(({ settings }) => settings);
  const stored = useMemory((memory) => memory["settings.new"]);
  return useMemo(() => {
    if (chosen || !stored) return chosen;
    // Nor does a new chat start in the home folder unless that is chosen.
    return withoutBypass(stored.dir === home ? { ...stored, dir: "" } : stored);
  }, [chosen, stored, home]);
}

/** Returns the settings for another folder. Accounts and APIs belong to their machine. */
export function movedTo(settings: ChatSettings, { dir, machine }: Location): ChatSettings {
  const stays = (settings.machine ?? "") === (machine ?? "");
  return stays ? { ...settings, dir, machine } : { ...settings, dir, machine, account: undefined, apis: undefined };
}

export function setNewChatSettings(settings: ChatSettings) {
  useChosen.setState({ settings });
  remember("settings.new", withoutBypass(settings));
}

/** Calls that overlap may arrive in any order, so each waits for the one before. */
let configuring: Promise<unknown> = Promise.resolve();

export async function configureChat(sessionId: string, settings: ChatSettings) {
  changeChat(sessionId, { settings });
  const configured = configuring.then(() => call("configureChat", { sessionId, settings }));
  configuring = configured.catch(() => undefined);
  await configured;
}

/**
 * Opens the session that a message went to, which is a new one or a fork. It was sent from
 * another session, or from the new chat if that is "". A user who has left that stays where they are.
 */
export function continueIn(sessionId: string, from: string) {
  const { settings } = useChosen.getState();
  if (settings) setNewChatSettings(withoutBypass(settings));
  const { route } = useMemory.getState();
  const isStillThere = from ? sessionOf(route) === from : route?.screen === "chat" && !route.sessionId;
  if (!isStillThere) return;
  if (!from) moveDraft("new", sessionId); // The user has typed on.
  navigate({ screen: "chat", sessionId });
}

/** Returns what the chat gets where its pickers choose nothing. */
export function useDefaults({ runtime, agent, account, dir, machine, apis, history }: ChatSettings) {
  const settings = { runtime, agent, account, dir, machine, apis, history };
  return useQuery({
    queryKey: ["saved", "chatDefaults", settings],
    queryFn: () => call("chatDefaults", settings),
    placeholderData: keepPreviousData,
    gcTime: 0,
  }).data;
}
