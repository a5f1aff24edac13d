import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { Folder } from "lucide-react";
import { useState } from "react";
import { call, messageOf } from "../../api/bridge";
import { useSessions } from "../../api/queries";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Picker } from "../../components/Picker";
import { visible } from "../../format";
import { navigate } from "../../shell/memory";
import { useShortPath } from "../../shell/startup";
import { useSessionFolders } from "../history/useSessionFolders";
import { useView } from "../history/view";

export function OpenFileButton() {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button onClick={() => setAsking(true)}>Blame a file</Button>
      {asking && <OpenFileDialog onClose={() => setAsking(false)} />}
    </>
  );
}

const isAbsolute = (path: string) => /^(~?[\\/]|[a-z]:[\\/])/i.test(path);

function OpenFileDialog({ onClose }: { onClose: () => void }) {
  const shortPath = useShortPath();
  const { folders, nameOf } = useSessionFolders();
  const filtered = useView(({ scope }) => scope.project);
  const latest = useSessions(1).data?.[0]?.root;
  const [chosen, setChosen] = useState<string>();
  const dir = chosen ?? [filtered, latest].find((root) => folders.some((folder) => folder === root)) ?? folders[0];
  const [typed, setTyped] = useState("");
  const query = typed.trim();
  const found = useQuery({
    queryKey: ["files", dir, query],
    queryFn: () => call("searchFiles", { dir: dir ?? "", query }),
    enabled: !!dir && !isAbsolute(query),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const names = isAbsolute(query) ? [query] : (found.data ?? []).filter((name) => !name.endsWith("/"));
  const open = (file: string) => {
    if (!file) return;
    onClose();
    navigate({ screen: "history", file });
  };
  const actions = (
    <>
      <Button onClick={() => void call("chooseFile", null).then(open)}>Browse…</Button>
      <Button onClick={onClose}>Cancel</Button>
    </>
  );
  return (
    <Dialog
      wide
      title="Blame a file"
      description="See the session and the prompt behind each of its lines."
      onDismiss={onClose}
      actions={actions}
    >
      <div className="relative">
        <Command label="File" shouldFilter={false} vimBindings={false} loop>
          <Command.Input
            placeholder="Type a file’s name, or its whole path"
            className="field w-[calc(100%-12.5rem)]"
            value={typed}
            onValueChange={setTyped}
          />
          <Command.List className="mt-2 h-64 overflow-y-auto">
            <Command.Empty className="p-2 text-muted">
              {found.error ? messageOf(found.error) : !found.isFetching && "No file matches."}
            </Command.Empty>
            {names.map((name) => (
              <Command.Item
                key={name}
                value={name}
                className="popup-item font-mono text-xs data-[selected=true]:bg-selected"
                onSelect={() => open(isAbsolute(name) ? name : `${dir}/${name}`)}
              >
                <span className="truncate">{visible(name)}</span>
              </Command.Item>
            ))}
          </Command.List>
        </Command>
        {dir && (
          <div className="absolute top-0.5 right-0">
            <Picker
              label="Project"
              icon={Folder}
              value={dir}
              choices={folders.map((folder) => ({ value: folder, label: nameOf(folder), hint: shortPath(folder) }))}
              onChange={setChosen}
            />
          </div>
        )}
      </div>
    </Dialog>
  );
}
