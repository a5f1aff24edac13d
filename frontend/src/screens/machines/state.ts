// What the window knows of other machines. It is small, since the first screen loads it.

import { create } from "zustand";
import { queryClient, refreshSessions } from "../../api/queries";
import type { MachineInfo } from "../../api/types";
import { loadChat, useChats } from "../chat/chats";

const useAll = create<{ machines: MachineInfo[] }>(() => ({ machines: [] }));

export const useMachines = () => useAll(({ machines }) => machines);

export const useMachineInfo = (name = "") => useAll(({ machines }) => machines.find((other) => other.name === name));

/** Takes the list that the window starts with. One that Go has pushed meanwhile is newer. */
export function receiveFirstMachines(machines: MachineInfo[]) {
  if (useAll.getState() === useAll.getInitialState()) receiveMachines(machines);
}

/** Takes the list from Go. What failed while a machine was out of reach is read again once it is back. */
export function receiveMachines(machines: MachineInfo[]) {
  const before = useAll.getState().machines;
  const wasConnected = (name: string) => before.some((old) => old.name === name && old.state === "connected");
  const back = machines.filter(({ name, state }) => state === "connected" && !wasConnected(name));
  useAll.setState({ machines });
  refreshSessions();
  if (back.length === 0) return;
  void queryClient.refetchQueries({ type: "active", predicate: ({ state }) => state.status === "error" });
  for (const [id, { settings }] of Object.entries(useChats.getState().open)) {
    if (back.some(({ name }) => name === settings.machine)) void loadChat(id);
  }
}

export const isOutOfReach = ({ state }: MachineInfo) => state === "unreachable" || state === "reconnecting";

export const needsUpdate = ({ reason }: MachineInfo) => reason === "not_installed";
