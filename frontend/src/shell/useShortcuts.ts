import { useEffect } from "react";
import { useLatest } from "../components/fields";
import { navigate } from "./memory";
import { places } from "./places";

/** On a layout without Latin letters, a key counts as the one in its place. */
const keyOf = ({ key, code }: KeyboardEvent) => (/^[ -~]$/.test(key) ? key.toUpperCase() : code.replace("Key", ""));

/** With Ctrl, a key opens its place or runs its action. */
export function useShortcuts(actions: Record<string, () => void>) {
  const latestActions = useLatest(actions);
  useEffect(() => {
    const listener = (event: KeyboardEvent) => {
      // Windows reports AltGr, which types letters, as Ctrl with Alt.
      if (!event.ctrlKey || event.altKey || event.shiftKey || event.defaultPrevented) return;
      const place = places.find(({ key }) => key === keyOf(event));
      const action = place ? () => navigate(place.route) : latestActions.current[keyOf(event)];
      if (!action) return;
      event.preventDefault();
      if (!document.querySelector("[role=dialog]")) action(); // A dialog's question comes first.
    };
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, [latestActions]);
}
