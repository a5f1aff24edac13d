import { MachineContext } from "../../shell/machine";
import type { Location } from "../chat/useFolders";
import { AddMachine } from "./AddMachine";
import { ConnectDialog } from "./ConnectDialog";
import { FolderBrowser } from "./FolderBrowser";

export type Step =
  | { kind: "add"; wsl?: string }
  | { kind: "connect" | "update"; name: string }
  | { kind: "browse"; from: Location; fixed: boolean; onChoose: (location: Location) => void };

export function MachineDialog({ step, onClose }: { step: Step; onClose: () => void }) {
  // It is this computer that connects, whichever machine the screen below is about.
  return (
    <MachineContext value="">
      {step.kind === "add" && <AddMachine wsl={step.wsl} onClose={onClose} />}
      {step.kind === "browse" && <FolderBrowser {...step} onClose={onClose} />}
      {"name" in step && <ConnectDialog name={step.name} update={step.kind === "update"} onClose={onClose} />}
    </MachineContext>
  );
}
