import type { ChangedFile } from "../../api/types";

/** A row of the file tree. A folder has no file. */
export interface Entry {
  name: string;
  path: string;
  depth: number;
  file?: ChangedFile;
}

interface Folder {
  folders: Map<string, Folder>;
  files: ChangedFile[];
}

const emptyFolder = (): Folder => ({ folders: new Map(), files: [] });

const byName = new Intl.Collator("en", { numeric: true }).compare;

/** Lists folders before files. A folder that holds only a folder shares its row. */
export function treeOf(files: ChangedFile[]): Entry[] {
  const root = emptyFolder();
  for (const file of files) {
    let folder = root;
    for (const name of file.path.split("/").slice(0, -1)) {
      const inner = folder.folders.get(name) ?? emptyFolder();
      folder.folders.set(name, inner);
      folder = inner;
    }
    folder.files.push(file);
  }
  return entriesOf(root, "", 0);
}

function entriesOf(folder: Folder, prefix: string, depth: number): Entry[] {
  const folders = [...folder.folders].sort(([a], [b]) => byName(a, b)).map(joined);
  const files = folder.files.toSorted((a, b) => byName(a.path, b.path));
  return [
    ...folders.flatMap(([name, inner]) => {
      const path = `${prefix}${name}/`;
      return [{ name, path, depth }, ...entriesOf(inner, path, depth + 1)];
    }),
    ...files.map((file) => ({ name: file.path.slice(prefix.length), path: file.path, depth, file })),
  ];
}

function joined([name, folder]: [string, Folder]): [string, Folder] {
  const [only] = folder.folders;
  if (!only || folder.folders.size > 1 || folder.files.length > 0) return [name, folder];
  return joined([`${name}/${only[0]}`, only[1]]);
}
