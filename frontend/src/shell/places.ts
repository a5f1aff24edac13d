import {
  Bot,
  Braces,
  ChartColumn,
  Columns3,
  FolderGit2,
  History,
  KeyRound,
  Plug,
  Server,
  Settings,
  SquarePen,
  Stethoscope,
  type LucideIcon,
} from "lucide-react";
import type { Route } from "./memory";

export interface Place {
  icon: LucideIcon;
  label: string;
  route: Route;
  /** With Ctrl, it goes there. */
  key?: string;
}

export const workPlaces: Place[] = [
  { icon: SquarePen, label: "New chat", route: { screen: "chat" }, key: "N" },
  { icon: Columns3, label: "Compare", route: { screen: "compare" } },
  { icon: History, label: "History", route: { screen: "history" }, key: "H" },
];

export const statusPlaces: Place[] = [
  { icon: ChartColumn, label: "Usage", route: { screen: "usage" } },
  { icon: Stethoscope, label: "Doctor", route: { screen: "doctor" }, key: "D" },
];

export const setupPlaces: Place[] = [
  { icon: Bot, label: "Agents", route: { screen: "agents" } },
  { icon: FolderGit2, label: "Projects", route: { screen: "projects" } },
  { icon: Braces, label: "Transforms", route: { screen: "transforms" } },
  { icon: Plug, label: "APIs", route: { screen: "apis" } },
  { icon: KeyRound, label: "Keys", route: { screen: "keys" } },
  { icon: Server, label: "Machines", route: { screen: "machines" } },
  { icon: Settings, label: "Settings", route: { screen: "settings" }, key: "," },
];

export const places = [...workPlaces, ...statusPlaces, ...setupPlaces];
