import { useEffect, useEffectEvent, useState } from "react";
import { isCovered } from "./focus";

/** A key that comes sooner than this after a request appears was meant for the one before. */
const readingTime = 300;

/** Runs the first action on Alt+1, the second on Alt+2, and so on. Typing never gives those keys. */
export function useRequestKeys(actions: ((() => void) | undefined)[]) {
  const [shownAt] = useState(() => performance.now());
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    // Windows reports AltGr, which types letters, as Ctrl with Alt.
    const isAltAlone = event.altKey && !event.ctrlKey && !event.metaKey && !event.getModifierState("AltGraph");
    const digit = /^Digit(\d)$/.exec(event.code)?.[1];
    const action = actions[Number(digit) - 1];
    if (!isAltAlone || !action || isCovered()) return;
    event.preventDefault();
    if (!event.repeat && performance.now() - shownAt > readingTime) action();
  });
  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}

/** Shows a request's key on its button. */
export function KeyHint({ digit }: { digit: number }) {
  return <kbd aria-hidden className="key-hint" data-keys={`Alt ${digit}`} />;
}
