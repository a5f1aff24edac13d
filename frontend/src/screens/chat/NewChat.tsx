import { Folder, FolderOpen, MessageSquare } from "lucide-react";
import { call } from "../../api/bridge";
import type { ChatSettings } from "../../api/types";
import { Button } from "../../components/Button";
import { Screen } from "../../components/Screen";
import { Empty } from "../../components/states";
import { folderName } from "../../format";
import { useStartup } from "../../shell/startup";
import { useInstalledFirst } from "../doctor/installed";
import { useNewWorktree, WorktreeChoice } from "../worktrees/WorktreeChoice";
import { Composer } from "./Composer";
import { Footer } from "./Footer";
import { setNewChatSettings, useNewChatSettings } from "./settings";
import { useFolders } from "./useFolders";
import { useTarget } from "./useTarget";

export function NewChat() {
  const startup = useStartup();
  const remembered = useNewChatSettings();
  // What was used last may be an agent that has been removed since.
  const last = useTarget(remembered);
  const wasRemoved = !!remembered?.agent && last?.name !== remembered.agent;
  const usable = last && !last.needsConfig && !wasRemoved;
  const first = useInstalledFirst().find(({ needsConfig }) => !needsConfig);
  const runtime = usable ? last : first;
  if (!runtime) throw new Error("This build of Paddock has no runtime.");
  const dir = remembered?.dir.length ? remembered.dir : startup.dir;
  const settings: ChatSettings = usable && remembered ? { ...remembered, dir } : { runtime: runtime.id, dir };
  const { workspace } = runtime.capabilities;
  const worktree = useNewWorktree(workspace ? dir : "");
  return (
    <Screen title="New chat">
      {workspace && !dir ? (
        <ProjectChoice agent={runtime.name} choose={(dir) => setNewChatSettings({ ...settings, dir })} />
      ) : (
        <Empty icon={MessageSquare} title={workspace ? `${runtime.name} in ${folderName(dir)}` : runtime.name}>
          {workspace && `It works on ${worktree ? "a copy of " : ""}your files, with your permissions. `}
          The session is kept, so you can come back to it at any time.
        </Empty>
      )}
      <div className="mx-auto w-full max-w-page px-6 pb-1.5">
        {workspace && <WorktreeChoice dir={dir} />}
        <Composer runtime={runtime} settings={settings} worktree={worktree} />
        <Footer runtime={runtime} settings={settings} />
      </div>
    </Screen>
  );
}

const mostOffered = 4;

function ProjectChoice({ agent, choose }: { agent: string; choose: (dir: string) => void }) {
  const { home } = useStartup();
  const folders = useFolders().filter(({ value }) => value !== home);
  const browse = async () => {
    const chosen = await call("chooseFolder", home);
    if (chosen) choose(chosen);
  };
  return (
    <Empty icon={FolderOpen} title="Choose a project">
      {agent} works on the files of one folder.
      {folders.length > 0 && (
        <ul className="w-80 rounded-lg border p-1 text-left">
          {folders.slice(0, mostOffered).map(({ value, label, hint }) => (
            <li key={value}>
              <Button look="quiet" className="w-full justify-start" onClick={() => choose(value)}>
                <Folder />
                <span className="max-w-40 shrink-0 truncate text-ink">{label}</span>
                <span className="truncate text-xs">{hint}</span>
              </Button>
            </li>
          ))}
        </ul>
      )}
      <Button look="primary" onClick={() => void browse()}>
        Open a folder…
      </Button>
    </Empty>
  );
}
