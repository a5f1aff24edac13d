/** Windows' paths are the same in any letter case, but for those of WSL's files. */
const keyOf = (path: string) => {
  const key = path.replaceAll("\\", "/").replace(/\/$/, "");
  return /^([a-z]:\/|\/\/(?!wsl))/i.test(key) ? key.toLowerCase() : key;
};

/** Returns "c", "b/c" and "a/b/c" for "/a/b/c". */
function endsOf(path: string) {
  const parts = path.split(/[\\/]/).filter(Boolean);
  return parts.map((_, index) => parts.slice(-index - 1).join("/"));
}

/** Returns a function that names a folder, with as many of its parents as tell it from the others. */
export function projectNames(folders: string[]) {
  const byEnd = new Map<string, string[]>();
  for (const folder of folders) {
    for (const end of endsOf(folder)) {
      const keys = byEnd.get(end) ?? [];
      keys.push(keyOf(folder));
      byEnd.set(end, keys);
    }
  }
  return (path: string) => {
    const key = keyOf(path);
    return endsOf(path).find((end) => (byEnd.get(end) ?? []).every((other) => other === key)) ?? path;
  };
}
