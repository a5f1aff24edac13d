import { useProjects, useSessions } from "../../api/queries";
import type { Choice } from "../../components/Picker";
import { folderName } from "../../format";
import { useShortPath } from "../../shell/startup";

/** Returns the folders to offer: the current one, the projects, and those of recent sessions. */
export function useFolders(current = ""): Choice[] {
  const shortPath = useShortPath();
  const projects = useProjects().data ?? [];
  const sessions = useSessions(50).data ?? [];
  const paths = new Set([current, ...projects.map(({ folder }) => folder), ...sessions.map(({ cwd }) => cwd)]);
  return [...paths].filter(Boolean).map((path) => ({
    value: path,
    label: projects.find(({ folder }) => folder === path)?.name ?? folderName(path),
    hint: shortPath(path),
  }));
}
