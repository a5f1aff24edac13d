// What the window remembers across reloads and restarts. Go keeps it in the store.

import { create } from "zustand";
import { call } from "../api/bridge";
import type { ChatSettings, ImageFile, NewWorktree, Report, ReviewScope, UserInput } from "../api/types";
import type { DraftComment } from "../screens/changes/comments";
import type { Branch } from "../screens/chat/branch";
import type { CompareForm } from "../screens/compare/form";
import { leave } from "./unsaved";

export type Route =
  | { screen: "chat"; sessionId?: string }
  | { screen: "compare"; id?: string; replayOf?: string }
  | HistoryRoute
  | { screen: "doctor"; machine?: string }
  | { screen: "usage" | "agents" | "projects" | "transforms" | "apis" | "keys" | "machines" | "settings" };

/** The list of sessions, one session, or one file with its blame. */
interface HistoryRoute {
  screen: "history";
  sessionId?: string;
  messageId?: string;
  file?: string;
  /** The machine that has the file. */
  machine?: string;
  line?: number;
  /** The file that led to this session, or the session that led to this file. */
  back?: HistoryRoute;
}

/** The JSON, as it was typed, on which a transform is tried. */
interface Sample {
  state: string;
  config: string;
}

/** The transform that is open. A WebAssembly module has no source. */
export interface TransformDraft extends Sample {
  name: string;
  source?: string;
  /** It is set, if only to "", while the transform is tried as a history source. */
  glob?: string;
  saved?: { name: string; source?: string };
}

/** A chat's entries are named by its session's id, or by "new". */
interface Memory {
  route?: Route;
  /** The roots of the projects that are folded away in the sidebar. */
  foldedProjects?: string[];
  compare?: Partial<CompareForm>;
  /** The last reports, by runtime and account. Another machine's have its name after an "@". */
  [machine: `doctor.reports${string}`]: Record<string, Report | undefined> | undefined;
  transform?: TransformDraft;
  [transform: `sample.${string}`]: Sample | undefined;
  splitDiffs?: true;
  /** What a session's Changes panel shows, while it is open. */
  [panel: `changes.${string}`]: ReviewScope | undefined;
  [comments: `comments.${string}`]: DraftComment[] | undefined;
  [message: `commit.${string}`]: string | undefined;
  [versions: `viewed.${string}`]: string[] | undefined;
  "settings.new"?: ChatSettings;
  /** Set while new chats are to get worktrees. */
  "worktree.new"?: NewWorktree;
  [branch: `branch.${string}`]: Branch | undefined;
  [draft: `draft.${string}`]: string | undefined;
  [images: `images.${string}`]: ImageFile[] | undefined;
  /** A message that has left the draft, and that Go has not yet taken. */
  [message: `sending.${string}`]: UserInput | undefined;
  /** The user chose to work in this folder without trusting it. */
  [folder: `untrusted.${string}`]: true | undefined;
}

export const useMemory = create<Memory>(() => ({}));

/** Sets values without saving them. */
export const restore = (values: Record<string, unknown>) => useMemory.setState(values as Memory);

const unsaved = new Set<keyof Memory>();
let saving = false;

export function remember<Name extends keyof Memory>(name: Name, value: Memory[Name]) {
  restore({ [name]: value });
  unsaved.add(name);
  if (!saving) void save();
}

// One call at a time, since calls that overlap may arrive in any order.
async function save() {
  saving = true;
  try {
    for (const name of unsaved) {
      unsaved.delete(name);
      await call("remember", { name, value: useMemory.getState()[name] ?? null });
    }
  } finally {
    saving = false;
  }
}

const home: Route = { screen: "doctor" };

export const useRoute = () => useMemory((memory) => memory.route ?? home);

export const sessionOf = (route: Route | undefined) => (route && "sessionId" in route ? route.sessionId : undefined);

export function navigate(route: Route) {
  if (JSON.stringify(route) !== JSON.stringify(useMemory.getState().route)) leave(() => remember("route", route));
}

const backOf = ({ route }: Memory) => (route?.screen === "history" ? route.back : undefined);

export const useBack = () => useMemory(backOf);

/** Leaves a session or a file for what led to it. */
export const goBack = () => navigate(backOf(useMemory.getState()) ?? { screen: "history" });
