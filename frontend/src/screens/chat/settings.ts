// What a chat's pickers have chosen. The key is its session's id, or "new".

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { create } from "zustand";
import { call } from "../../api/bridge";
import type { ChatSettings } from "../../api/types";
import { navigate, remember, useMemory } from "../../shell/memory";
import { useStartup } from "../../shell/startup";

/** What was chosen since the window opened. */
const useChosen = create<Record<string, ChatSettings | undefined>>(() => ({}));

/** Bypass must be chosen for each chat, and again after a restart. */
const withoutBypass = (settings: ChatSettings): ChatSettings =>
  settings.permissionMode === "bypass" ? { ...settings, permissionMode: undefined } : settings;

export function useSettings(key: string): ChatSettings | undefined {
  const { home } = useStartup();
  const chosen = useChosen((chosen) => chosen[key]);
  const stored = useMemory((memory) => memory[`settings.${key}`]);
  return useMemo(() => {
    if (chosen || !stored) return chosen;
    // Nor does a new chat start in the home folder unless that is chosen.
    return withoutBypass(key === "new" && stored.dir === home ? { ...stored, dir: "" } : stored);
  }, [chosen, stored, key, home]);
}

export function setSettings(key: string, settings: ChatSettings) {
  useChosen.setState({ [key]: settings });
  remember(`settings.${key}`, withoutBypass(settings));
}

/** Opens the session that a message went to, which is a new one or a fork. */
export function continueIn(sessionId: string, from: string, settings: ChatSettings) {
  const chosen = useChosen.getState()[from];
  if (chosen) setSettings(from, withoutBypass(chosen));
  setSettings(sessionId, settings);
  navigate({ screen: "chat", sessionId });
}

/** Returns what the chat gets where its pickers choose nothing. */
export function useDefaults({ runtime, agent, dir, apis }: ChatSettings) {
  const settings = { runtime, agent, dir, apis };
  return useQuery({
    queryKey: ["saved", "chatDefaults", settings],
    queryFn: () => call("chatDefaults", settings),
    placeholderData: keepPreviousData,
    gcTime: 0,
  }).data;
}
