import { useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import { folderName } from "../../format";
import { projectNames } from "./projectNames";

const none = { folders: [], nameOf: folderName };

/** The folders in which sessions have worked, and a name for each that no other has. */
export function useSessionFolders() {
  const { data } = useQuery({
    queryKey: ["sessions", "folders"],
    queryFn: async () => {
      const folders = await call("sessionFolders", null);
      return { folders, nameOf: projectNames(folders) };
    },
    staleTime: Infinity, // Every row asks, and an import invalidates it.
  });
  return data ?? none;
}
