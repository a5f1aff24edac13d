import { Folder, FolderOpen, MessageSquare } from "lucide-react";
import { call } from "../../api/bridge";
import { useAccounts, useApis } from "../../api/queries";
import type { ChatSettings } from "../../api/types";
import { Button } from "../../components/Button";
import { Screen } from "../../components/Screen";
import { Empty } from "../../components/states";
import { folderName } from "../../format";
import { MachineContext, useMachine, withMachine } from "../../shell/machine";
import { useStartup } from "../../shell/startup";
import { useInstalledFirst } from "../doctor/installed";
import { MachineBar } from "../machines/MachineBar";
import { useMachines } from "../machines/state";
import { useMachineDialog } from "../machines/useMachineDialog";
import { useNewWorktree, WorktreeChoice } from "../worktrees/WorktreeChoice";
import { Composer } from "./Composer";
import { Footer } from "./Footer";
import { withoutRemoved } from "./removed";
import { movedTo, setNewChatSettings, useNewChatSettings } from "./settings";
import { useFolders, useIsDeleted, type Location } from "./useFolders";
import { useTarget } from "./useTarget";

export function NewChat() {
  const remembered = useNewChatSettings();
  const machines = useMachines();
  // Its machine may have been removed since, and the same path here is another folder.
  const isGone = !!remembered?.machine && !machines.some(({ name }) => name === remembered.machine);
  const reachable = isGone ? movedTo(remembered, { dir: "" }) : remembered;
  const deleted = useIsDeleted(reachable) ? reachable?.dir : undefined;
  const kept = reachable && deleted ? { ...reachable, dir: "" } : reachable;
  // An agent without a folder has no picker that could show its machine.
  const hasFolder = useTarget(kept)?.capabilities.workspace !== false;
  const usable = kept?.machine && !hasFolder ? movedTo(kept, { dir: "" }) : kept;
  return (
    <MachineContext value={usable?.machine ?? ""}>
      <Form remembered={usable} deleted={deleted} />
    </MachineContext>
  );
}

function Form({ remembered, deleted }: { remembered?: ChatSettings; deleted?: string }) {
  const startup = useStartup();
  const machine = remembered?.machine;
  // What was used last may be an agent that has been removed since.
  const last = useTarget(remembered);
  const wasRemoved = !!remembered?.agent && last?.name !== remembered.agent;
  const usable = last && !last.needsConfig && !wasRemoved;
  const first = useInstalledFirst().find(({ needsConfig }) => !needsConfig);
  const runtime = usable ? last : first;
  if (!runtime) throw new Error("This build of Paddock has no runtime.");
  const dir = remembered && (remembered.dir || machine) ? remembered.dir : startup.dir;
  const chosen: ChatSettings = usable && remembered ? { ...remembered, dir } : { runtime: runtime.id, dir, machine };
  const settings = withoutRemoved(chosen, { accounts: useAccounts().data, apis: useApis().data });
  const { workspace } = runtime.capabilities;
  const worktree = useNewWorktree(workspace ? dir : "");
  return (
    <Screen title="New chat">
      {workspace && !dir ? (
        <ProjectChoice agent={runtime.name} choose={(location) => setNewChatSettings(movedTo(settings, location))} />
      ) : (
        <Empty
          icon={MessageSquare}
          title={workspace ? `${runtime.name} in ${withMachine(folderName(dir), machine)}` : runtime.name}
        >
          {workspace && `It works on ${worktree ? "a copy of " : ""}your files, with your permissions. `}
          The session is kept, so you can come back to it at any time.
        </Empty>
      )}
      <div className="mx-auto w-full max-w-page px-6 pb-1.5">
        <div className="mb-2 empty:hidden">
          <MachineBar />
        </div>
        {workspace && deleted && (
          <p role="status" className="mb-2 text-xs text-warn wrap-anywhere">
            The folder {deleted} no longer exists.
          </p>
        )}
        {workspace && <WorktreeChoice dir={dir} />}
        <Composer runtime={runtime} settings={settings} worktree={worktree} />
        <Footer runtime={runtime} settings={settings} />
      </div>
    </Screen>
  );
}

const mostOffered = 4;

function ProjectChoice({ agent, choose }: { agent: string; choose: (location: Location) => void }) {
  const machine = useMachine();
  const hasMachines = useMachines().length > 0;
  const { open, dialog } = useMachineDialog();
  const { home } = useStartup();
  const folders = useFolders().filter((folder) => (machine ? folder.machine === machine : folder.value !== home));
  const browse = async () => {
    const chosen = await call("chooseFolder", home);
    if (chosen) choose({ dir: chosen });
  };
  const browseMachine = () => open({ kind: "browse", from: { dir: "", machine }, fixed: false, onChoose: choose });
  return (
    <Empty icon={FolderOpen} title="Choose a project">
      {agent} works on the files of one folder.
      {folders.length > 0 && (
        <ul className="w-80 rounded-lg border p-1 text-left">
          {folders.slice(0, mostOffered).map(({ value, label, hint, ...location }) => (
            <li key={value}>
              <Button look="quiet" className="w-full justify-start" onClick={() => choose(location)}>
                <Folder />
                <span className="max-w-40 shrink-0 truncate text-ink">{label}</span>
                <span className="truncate text-xs">{hint}</span>
              </Button>
            </li>
          ))}
        </ul>
      )}
      <div className="flex gap-2">
        <Button look="primary" onClick={machine ? browseMachine : () => void browse()}>
          {withMachine("Open a folder", machine)}…
        </Button>
        {hasMachines && !machine && (
          <Button className="text-ink" onClick={browseMachine}>
            On another machine…
          </Button>
        )}
      </div>
      {dialog}
    </Empty>
  );
}
