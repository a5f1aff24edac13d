import { FixHost } from "../screens/doctor/fixes/FixHost";
import { LeaveDialog } from "./LeaveDialog";
import { closePalette, useOverlays } from "./overlayState";
import { Palette } from "./Palette";
import { Toasts } from "./Toasts";

/** What can appear above any screen. */
export function Overlays() {
  const palette = useOverlays(({ palette }) => palette);
  return (
    <>
      {palette && <Palette onClose={closePalette} />}
      <FixHost />
      <LeaveDialog />
      <Toasts />
    </>
  );
}
