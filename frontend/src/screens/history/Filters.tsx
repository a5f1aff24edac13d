import { useQuery } from "@tanstack/react-query";
import { Bot, Calendar, Folder } from "lucide-react";
import { call } from "../../api/bridge";
import type { Scope } from "../../api/types";
import { OpenPicker } from "../../components/OpenPicker";
import { Picker } from "../../components/Picker";
import { folderName } from "../../format";
import { useShortPath, useStartup } from "../../shell/startup";
import { parsePeriod, periodName, periods, periodText } from "./period";

/** The pickers that History and Usage share. */
export function Filters({ scope, onChange }: { scope: Scope; onChange: (scope: Scope) => void }) {
  const { runtimes } = useStartup();
  const shortPath = useShortPath();
  const folders = useQuery({ queryKey: ["sessions", "folders"], queryFn: () => call("sessionFolders", null) });
  return (
    <>
      <Picker
        label="Runtime"
        icon={Bot}
        value={scope.runtime ?? ""}
        choices={[
          { value: "", label: "All runtimes" },
          ...runtimes.map(({ id, name }) => ({ value: id, label: name })),
        ]}
        onChange={(runtime) => onChange({ ...scope, runtime })}
      />
      <OpenPicker
        label="Project"
        icon={Folder}
        text={scope.project ? folderName(scope.project) : "All projects"}
        prompt="Type a folder’s name or path"
        value={scope.project ?? ""}
        choices={[
          { value: "", label: "All projects" },
          ...(folders.data ?? []).map((path) => ({ value: path, label: folderName(path), hint: shortPath(path) })),
        ]}
        onChange={(project) => onChange({ ...scope, project })}
      />
      <OpenPicker
        label="Time"
        icon={Calendar}
        text={periodName(scope)}
        prompt="Type a day, or 2026-01-01..2026-01-31"
        value={periodText(scope)}
        choices={periods()}
        onChange={(text) => onChange({ ...scope, ...parsePeriod(text) })}
      />
    </>
  );
}
