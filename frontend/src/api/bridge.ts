// The only module that knows of Wails.

import { parseExact, stringifyExact } from "./json";
import type { Calls, ChatUpdate, DroppedFile, MachineInfo, SyncState } from "./types";

interface Pushed {
  chats: ChatUpdate[];
  dropped: DroppedFile[];
  machines: MachineInfo[];
  synced: SyncState;
  /** The session whose notification was clicked. */
  open: string;
}

declare global {
  interface Window {
    go: { desktop: { Window: { Call: (name: string, params: string) => Promise<string> } } };
    runtime: { EventsOn: (name: string, listener: (data: never) => void) => () => void };
  }
}

/** These return JSON that users wrote, whose numbers go back to Go as they came. */
const exactCalls = new Set<keyof Calls>(["agents", "importAgent", "describeTool"]);

/**
 * Calls a method of Go's desktop.API, here or on another machine. A call about a session or a chat's
 * settings finds the machine by itself. Calls that overlap may arrive in any order.
 */
export async function call<Name extends keyof Calls>(name: Name, params: Parameters<Calls[Name]>[0], machine = "") {
  try {
    const result = await window.go.desktop.Window.Call(machine ? `${name}@${machine}` : name, stringifyExact(params));
    return (exactCalls.has(name) ? parseExact(result) : JSON.parse(result)) as ReturnType<Calls[Name]>;
  } catch (cause) {
    throw new Error(messageOf(cause), { cause });
  }
}

/** Listens to what Go pushes, until the returned function is called. */
export function listen<Name extends keyof Pushed>(name: Name, listener: (data: Pushed[Name]) => void) {
  return window.runtime.EventsOn(name, listener);
}

/** Returns what was thrown as a sentence. A file's or a key's name at its start keeps its case. */
export function messageOf(thrown: unknown) {
  const text = thrown instanceof Error ? thrown.message : String(thrown);
  return text.replace(/^[a-z](?=[a-z']*([ ,]|$))/, (letter) => letter.toUpperCase());
}
