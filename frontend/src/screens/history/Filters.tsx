import { useQuery } from "@tanstack/react-query";
import { Bot, Calendar, Folder, Server } from "lucide-react";
import { call } from "../../api/bridge";
import type { Scope } from "../../api/types";
import { OpenPicker } from "../../components/OpenPicker";
import { Picker } from "../../components/Picker";
import { machineName } from "../../shell/machine";
import { useRuntimeName, useShortPath, useStartup } from "../../shell/startup";
import { periodName, periods, periodText } from "./period";
import { useSessionFolders } from "./useSessionFolders";
import { useSources } from "./useSources";

/** The pickers that History and Usage share. */
export function Filters({ scope, onChange }: { scope: Scope; onChange: (scope: Scope) => void }) {
  const runtimeName = useRuntimeName();
  const sources = useSources().data?.agents.filter(({ sessions }) => sessions > 0) ?? [];
  const runtimes = new Set([...useStartup().runtimes.map(({ id }) => id), ...sources.map(({ runtime }) => runtime)]);
  const shortPath = useShortPath();
  const { folders, nameOf } = useSessionFolders();
  const machines =
    useQuery({ queryKey: ["sessions", "machines"], queryFn: () => call("historyMachines", null) }).data ?? [];
  const readPeriod = (text: string) => call("parsePeriod", text);
  return (
    <>
      <Picker
        label="Agent"
        icon={Bot}
        value={scope.runtime ?? ""}
        choices={[
          { value: "", label: "All agents" },
          ...[...runtimes].map((id) => ({ value: id, label: runtimeName(id) })),
        ]}
        onChange={(runtime) => onChange({ ...scope, runtime })}
      />
      {machines.length > 0 && (
        <Picker
          label="Machine"
          icon={Server}
          value={scope.machine ?? ""}
          choices={[
            { value: "", label: "All machines" },
            ...["local", ...machines].map((value) => ({ value, label: machineName(value) })),
          ]}
          onChange={(machine) => onChange({ ...scope, machine })}
        />
      )}
      <OpenPicker
        label="Project"
        icon={Folder}
        text={scope.project ? nameOf(scope.project) : "All projects"}
        prompt="Type a folder’s name or path"
        value={scope.project ?? ""}
        choices={[
          { value: "", label: "All projects" },
          ...folders.map((path) => ({ value: path, label: nameOf(path), hint: shortPath(path) })),
        ]}
        onChange={(project) => onChange({ ...scope, project })}
      />
      <OpenPicker
        label="Time"
        icon={Calendar}
        text={periodName(scope)}
        prompt="Type a day, or Jan 1..Jan 31"
        value={periodText(scope)}
        choices={periods}
        check={readPeriod}
        onChange={(text) => void readPeriod(text).then((period) => onChange({ ...scope, ...period }))}
      />
    </>
  );
}
