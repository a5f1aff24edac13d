import { useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import { useProjects, useSessions } from "../../api/queries";
import type { Choice } from "../../components/Picker";
import { folderName } from "../../format";
import { addressOf, withMachine } from "../../shell/machine";
import { shortPath, useStartup } from "../../shell/startup";
import { useMachines } from "../machines/state";

/** A folder, and its machine if that is not this computer. */
export interface Location {
  dir: string;
  machine?: string;
}

/** Reports whether a folder is known to have been deleted. It keeps looking, as a disk may come back. */
export function useIsDeleted({ dir, machine }: Location = { dir: "" }) {
  const { data } = useQuery({
    queryKey: ["folderIsGone", dir, machine],
    queryFn: () => call("folderIsGone", dir, machine),
    enabled: dir !== "",
    refetchInterval: ({ state }) => (state.data ? 2000 : false),
    gcTime: 0,
  });
  return data === true;
}

/** Returns the folders to offer: the current one, the projects, and those of recent sessions. */
export function useFolders(current: Location = { dir: "" }): (Choice & Location)[] {
  const { home } = useStartup();
  const machines = useMachines();
  const projects = useProjects().data ?? [];
  const sessions = useSessions(50).data ?? [];
  const recent = sessions
    .filter(({ machine }) => !machine || machines.some(({ name }) => name === machine))
    // Each entry of a comparison has a worktree of its own, which is no place for other work.
    .map(({ cwd, root, scripted, machine }) => ({ dir: scripted ? root : cwd, machine }));
  const all: Location[] = [current, ...projects.map(({ folder }) => ({ dir: folder })), ...recent];
  const unique = new Map(all.filter(({ dir }) => dir).map((place) => [addressOf(place.dir, place.machine), place]));
  return [...unique].map(([value, { dir, machine }]) => {
    const project = machine ? undefined : projects.find(({ folder }) => folder === dir);
    const itsHome = machine ? machines.find(({ name }) => name === machine)?.home : home;
    const label = withMachine(project?.name ?? folderName(dir), machine);
    return { value, dir, machine, label, hint: addressOf(shortPath(dir, itsHome), machine) };
  });
}
