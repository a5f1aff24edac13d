import { useEffect, useEffectEvent } from "react";
import { isCovered, messageBoxId } from "./focus";

/** Handles the keys that work anywhere in a chat: Esc, and typing, which goes to the message box. */
export function useChatKeys(onEscape: () => void) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || event.isComposing || isCovered()) return;
    if (event.key === "Escape" && !event.repeat) onEscape();
    const isTyping = /^\S$/u.test(event.key) && !event.ctrlKey && !event.altKey && !event.metaKey;
    const isInField = document.activeElement?.matches("input:not([type=radio], [type=checkbox]), textarea, select");
    if (isTyping && !isInField) document.getElementById(messageBoxId)?.focus();
  });
  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}
