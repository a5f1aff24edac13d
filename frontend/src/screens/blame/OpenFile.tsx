import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { Folder } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import { call, messageOf } from "../../api/bridge";
import { filesQuery, queryClient, useSessions } from "../../api/queries";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Picker } from "../../components/Picker";
import { visible } from "../../format";
import { addressOf, locationOf, withMachine } from "../../shell/machine";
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

const isFile = (name: string) => !name.endsWith("/");

function OpenFileDialog({ onClose }: { onClose: () => void }) {
  const shortPath = useShortPath();
  const { folders, nameOf } = useSessionFolders();
  const filtered = useView(({ scope }) => scope.project);
  const [last] = useSessions(1).data ?? [];
  const latest = last && addressOf(last.root, last.machine);
  const [chosen, setChosen] = useState<string>();
  const project = chosen ?? [filtered, latest].find((root) => folders.some((folder) => folder === root)) ?? folders[0];
  const { dir, machine = "" } = locationOf(project ?? "");
  const [typed, setTyped] = useState("");
  const query = typed.trim();
  const found = useQuery({
    ...filesQuery(dir, query, machine),
    enabled: !!dir && !isAbsolute(query),
    placeholderData: keepPreviousData,
  });
  const names = isAbsolute(query) ? [query] : (found.data ?? []).filter(isFile);
  const open = (file: string) => {
    if (!file) return;
    onClose();
    navigate({ screen: "history", file, machine });
  };
  /** Typing may be ahead of the search, whose answer then counts. */
  const onKeyDown = async (event: KeyboardEvent<HTMLInputElement>) => {
    const isSearching = found.isFetching && (found.isPending || found.isPlaceholderData);
    if (event.key !== "Enter" || event.nativeEvent.isComposing || !isSearching) return;
    event.preventDefault();
    const field = event.currentTarget;
    const best = (await queryClient.query(filesQuery(dir, query, machine)).catch(() => [])).find(isFile);
    if (best && field.isConnected && field.value === typed) open(`${dir}/${best}`);
  };
  const actions = (
    <>
      {!machine && <Button onClick={() => void call("chooseFile", null).then(open)}>Browse…</Button>}
      <Button onClick={onClose}>Cancel</Button>
    </>
  );
  return (
    <Dialog
      wide
      title={withMachine("Blame a file", machine)}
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
            onKeyDown={(event) => void onKeyDown(event)}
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
        {project && (
          <div className="absolute top-0.5 right-0">
            <Picker
              label="Project"
              icon={Folder}
              value={project}
              choices={folders.map((folder) => ({ value: folder, label: nameOf(folder), hint: shortPath(folder) }))}
              onChange={setChosen}
            />
          </div>
        )}
      </div>
    </Dialog>
  );
}
