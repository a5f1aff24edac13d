import type { MachineAddress } from "../../api/types";

export const hostOf = ({ ssh, wsl }: MachineAddress) => ssh ?? wsl ?? "";

/** Suggests a machine's name: "build" for "ssh://ada@build.example.com:2222". */
export function nameFor(host: string) {
  const bare = host
    .replace(/^ssh:\/\//, "")
    .replace(/^.*@/, "")
    .replace(/:\d+$/, "");
  const short = /^[\d.]+$/.test(bare) ? bare : bare.replace(/\.[a-z].*/i, "");
  return short
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "-")
    .replace(/^-|-$/g, "");
}
