import { beforeEach, expect, test, vi } from "vitest";
import { call } from "../../api/bridge";
import { queryClient } from "../../api/queries";
import { restore, useMemory } from "../../shell/memory";
import { openActive } from "./lists";
import { narrow, useView } from "./view";

vi.mock("../../api/bridge", () => ({ call: vi.fn() }));

const route = () => useMemory.getState().route;

beforeEach(() => {
  queryClient.clear();
  restore({ route: { screen: "history" } });
  vi.mocked(call).mockImplementation(async (name, params) => {
    if (name === "listSessions") return [{ id: `at ${params.offset}` }, { id: "last" }];
    if (name === "search") return { hits: [{ sessionId: `has ${params.text}`, messageId: "m" }] };
    return null;
  });
});

test("Enter opens the first hit of what is typed, before the list has it", async () => {
  narrow({ text: " quince " });
  await openActive();
  expect(route()).toEqual({ screen: "history", sessionId: "has quince", messageId: "m" });
});

test.each([
  [0, "at 0"],
  [100, "at 100"],
  [7, "last"],
])("Enter on row %i of the sessions opens %s", async (active, sessionId) => {
  narrow({ text: "" });
  useView.setState({ active });
  await openActive();
  expect(route()).toEqual({ screen: "history", sessionId });
});

test.each([
  ["typed more", () => narrow({ text: "quinces" })],
  ["left", () => restore({ route: { screen: "usage" } })],
])("a slow search opens nothing once the user has %s", async (_, meanwhile) => {
  narrow({ text: "quince" });
  const opening = openActive();
  meanwhile();
  await opening;
  expect(route()).not.toHaveProperty("sessionId");
});
