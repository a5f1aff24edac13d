// Sorts sessions into the sidebar's sections. A session moves only when the user prompts it or
// its state changes, never because it has streamed more text.

import type { ChatState, Session } from "../../api/types";
import { addressOf } from "../machine";

export interface ProjectGroup {
  root: string;
  machine: string;
  sessions: Session[];
}

export interface Work {
  /** The one that was prompted first comes first. */
  waiting: Session[];
  running: Session[];
  /** Running, and started by a script or a comparison. */
  scripted: Session[];
  projects: ProjectGroup[];
}

type States = Record<string, ChatState | undefined>;

/** Paddock sees no prompts in a session that goes on in an agent's own CLI, so that moves up once a day. */
function orderOf(session: Session) {
  const lastActiveDay = new Date(session.updatedAt).setHours(0, 0, 0, 0);
  return Math.max(Date.parse(session.promptedAt ?? session.startedAt), lastActiveDay);
}

function latestFirst(sessions: Session[]) {
  return sessions
    .map((session) => ({ session, order: orderOf(session), started: Date.parse(session.startedAt) }))
    .sort((a, b) => b.order - a.order || b.started - a.started || (a.session.id < b.session.id ? -1 : 1))
    .map(({ session }) => session);
}

export const isLive = (state: ChatState) => state.running || state.pending.length > 0 || state.limit?.waiting === true;

export function sortWork(sessions: Session[], states: States): Work {
  const work: Work = { waiting: [], running: [], scripted: [], projects: [] };
  // A project keeps its place while its latest session is in one of the other sections.
  const byRoot = new Map<string, ProjectGroup>();
  for (const session of latestFirst(sessions)) {
    const state = states[session.id];
    const isListed = !session.scripted && !session.archived;
    const { root, machine } = session;
    const group = byRoot.get(addressOf(root, machine)) ?? { root, machine, sessions: [] };
    if (isListed) byRoot.set(addressOf(root, machine), group);

    if (state?.pending.length) {
      work.waiting.unshift(session);
    } else if ((state && isLive(state)) || session.status === "running") {
      (session.scripted ? work.scripted : work.running).push(session);
    } else if (isListed) {
      group.sessions.push(session);
    }
  }
  work.projects = [...byRoot.values()].filter(({ sessions }) => sessions.length > 0);
  return work;
}

/** Returns the waiting session after the open one, or else the first. */
export function nextWaiting(waiting: Session[], openId: string | undefined): Session | undefined {
  const open = waiting.findIndex(({ id }) => id === openId);
  return waiting[(open + 1) % waiting.length];
}

/** Returns a project's latest sessions, and the older ones that are unread or open. */
export function firstOf(sessions: Session[], count: number, openId: string | undefined) {
  return sessions.filter((session, index) => index < count || session.unread === true || session.id === openId);
}
