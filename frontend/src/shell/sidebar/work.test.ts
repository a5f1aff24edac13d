import { expect, test } from "vitest";
import type { ChatState, Session } from "../../api/types";
import { firstOf, nextWaiting, sortWork } from "./work";

const at = (minute: number) => new Date(2026, 2, 31, 12, minute).toISOString();

function session(id: string, minute: number, more: Partial<Session> = {}) {
  const time = at(minute);
  return { id, root: "/shop", startedAt: time, promptedAt: time, updatedAt: time, ...more } as Session;
}

const running: ChatState = { running: true, pending: [], queue: [] };
const waiting = { ...running, pending: [{ id: "request" }] } as ChatState;
const ids = (sessions: Session[]) => sessions.map(({ id }) => id);

test("a waiting session comes before any number of scripted runs", () => {
  const scripts = Array.from({ length: 12 }, (_, n) => session(`script ${n}`, 10 + n, { scripted: true }));
  const work = sortWork(
    [...scripts, session("first", 0), session("second", 1), session("busy", 2), session("old", 3, { archived: true })],
    { first: waiting, second: waiting, busy: running, "script 0": running, "script 1": waiting },
  );
  expect(ids(work.waiting)).toEqual(["first", "second", "script 1"]);
  expect(ids(work.running)).toEqual(["busy"]);
  expect(ids(work.scripted)).toEqual(["script 0"]);
  expect(work.projects).toEqual([]);
});

test("output and the end of a run move no project and no other session", () => {
  const sessions = [session("a", 3), session("b", 2, { root: "/blog" }), session("c", 1), session("d", 0)];
  const layout = (sessions: Session[], states = {}) =>
    sortWork(sessions, states).projects.map(({ sessions }) => ids(sessions));
  expect(layout(sessions, { a: running })).toEqual([["c", "d"], ["b"]]);
  const streamed = sessions.map((one, index) => ({ ...one, updatedAt: at(30 + index) })).reverse();
  expect(layout(streamed)).toEqual([["a", "c", "d"], ["b"]]);
});

test("an imported session that was active today comes before yesterday's chats", () => {
  const day = 24 * 60;
  const imported = session("imported", -9 * day, { promptedAt: undefined, updatedAt: at(0) });
  const [project] = sortWork([session("yesterday", -day), imported, session("today", -5)], {}).projects;
  expect(ids(project?.sessions ?? [])).toEqual(["today", "imported", "yesterday"]);
});

test("the key goes round the waiting sessions", () => {
  const sessions = [session("a", 0), session("b", 1)];
  expect([undefined, "other", "a", "b"].map((open) => nextWaiting(sessions, open)?.id)).toEqual(["a", "a", "b", "a"]);
  expect(nextWaiting([], "a")).toBeUndefined();
});

test("a short list never hides what is unread or open", () => {
  const sessions = [session("a", 3), session("b", 2), session("c", 1, { unread: true }), session("d", 0)];
  expect(ids(firstOf(sessions, 1, "d"))).toEqual(["a", "c", "d"]);
});
