import { useEffect } from "react";
import { navigate } from "./memory";
import { places } from "./places";

/** On a layout without Latin letters, a key counts as the one in its place. */
const keyOf = ({ key, code }: KeyboardEvent) => (/^[ -~]$/.test(key) ? key.toUpperCase() : code.replace("Key", ""));

export function useShortcuts(openPalette: () => void) {
  useEffect(() => {
    const listener = (event: KeyboardEvent) => {
      // Windows reports AltGr, which types letters, as Ctrl with Alt.
      if (!event.ctrlKey || event.altKey || event.shiftKey || event.defaultPrevented) return;
      const place = places.find(({ key }) => key === keyOf(event));
      if (!place && keyOf(event) !== "K") return;
      event.preventDefault();
      if (document.querySelector("[role=dialog]")) return; // Its question comes first.
      if (place) navigate(place.route);
      else openPalette();
    };
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, [openPalette]);
}
