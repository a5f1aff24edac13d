// What the message box completes: a /command at its start, or an @file anywhere.

import type { Command } from "../../api/types";

/** The word at the caret, from `start` to `end`. Its query is what follows its "/" or "@". */
export interface Trigger {
  kind: "command" | "file";
  query: string;
  start: number;
  end: number;
}

export function triggerAt(text: string, caret: number): Trigger | undefined {
  const before = text.slice(0, caret);
  const end = caret + text.slice(caret).search(/\s|$/);
  const command = /^\/([^\s/]*)$/.exec(before);
  if (command) return { kind: "command", query: command[1] ?? "", start: 0, end };
  const line = before.slice(before.lastIndexOf("\n") + 1);
  const file = /(?<=^|\s)@(?:"([^"]*)|([^\s"]*))$/.exec(line);
  if (!file) return undefined;
  return { kind: "file", query: file[1] ?? file[2] ?? "", start: caret - file[0].length, end };
}

/** Returns the text and the caret once a command or a path is chosen. A folder stays open, to choose inside it. */
export function complete(text: string, { kind, start, end }: Trigger, chosen: string) {
  const isFolder = kind === "file" && chosen.endsWith("/");
  const quote = kind === "file" && /\s/.test(chosen) ? '"' : "";
  const opening = (kind === "file" ? "@" : "/") + quote + chosen;
  const head = text.slice(0, start) + (isFolder ? opening : `${opening}${quote} `);
  const tail = isFolder ? text.slice(end) : text.slice(end).replace(/^ /, "");
  return { text: head + tail, caret: head.length };
}

/** Returns the commands that match, best first. */
export function matchCommands(commands: Command[], query: string) {
  const wanted = query.toLowerCase();
  const rank = (command: Command) => {
    const names = [command.name, ...(command.aliases ?? [])].map((name) => name.toLowerCase());
    const tests = [
      names.includes(wanted),
      command.name.toLowerCase().startsWith(wanted),
      names.some((name) => name.includes(wanted)),
    ];
    return tests.indexOf(true);
  };
  const matching = commands.filter((command) => rank(command) >= 0);
  return matching.sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name));
}
