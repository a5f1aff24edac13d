import { useRef } from "react";
import { useSessions } from "../../api/queries";
import type { Message } from "../../thread/fold";
import { openChat } from "./chats";

/** Returns a chat's prompts, the latest first, each of them once. */
export function promptsOf(messages: readonly Message[]) {
  const texts = messages.flatMap((message) => (message.role === "user" && message.text ? [message.text] : []));
  return [...new Set(texts.reverse())];
}

/** Steps through earlier prompts: a chat's own or, in a new chat, those of the folder's latest session. */
export function useRecall(sessionId: string | undefined, dir: string) {
  const latestHere = useSessions(50).data?.find(({ cwd }) => cwd === dir);
  const source = sessionId ?? latestHere?.id;
  const recalled = useRef("");
  return {
    /** A draft that the user has typed is never replaced. */
    mayReplace: (text: string) => text === "" || text === recalled.current,
    /** Returns the prompt before or after the one that is shown. After the latest comes an empty box. */
    async step(direction: "older" | "newer", shown: string) {
      const prompts = source ? promptsOf((await openChat(source)).messages) : [];
      const index = prompts.indexOf(shown) + (direction === "older" ? 1 : -1);
      recalled.current = prompts[Math.min(index, prompts.length - 1)] ?? "";
      return recalled.current;
    },
  };
}
