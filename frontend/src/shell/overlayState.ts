// What the overlays show. It is kept apart from them, since their code is loaded after the first screen.

import { create } from "zustand";
import { messageOf } from "../api/bridge";

export const useOverlays = create(() => ({ palette: false, failures: [] as string[] }));

export const openPalette = () => useOverlays.setState({ palette: true });

export const closePalette = () => useOverlays.setState({ palette: false });

export function showFailure(thrown: unknown) {
  useOverlays.setState(({ failures }) => ({ failures: [...new Set([...failures, messageOf(thrown)])].slice(-3) }));
}

export function dismissFailure(message: string) {
  useOverlays.setState(({ failures }) => ({ failures: failures.filter((other) => other !== message) }));
}
