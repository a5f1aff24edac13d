import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { call } from "../api/bridge";
import { refreshSessions } from "../api/queries";
import { Boundary, Failed } from "../components/states";
import { AgentsScreen } from "../screens/agents/AgentsScreen";
import { ApisScreen } from "../screens/apis/ApisScreen";
import { ChatScreen } from "../screens/chat/ChatScreen";
import { receive } from "../screens/chat/chats";
import { DoctorScreen } from "../screens/doctor/DoctorScreen";
import { HistoryScreen } from "../screens/history/HistoryScreen";
import { SessionScreen } from "../screens/history/SessionScreen";
import { KeysScreen } from "../screens/keys/KeysScreen";
import { ProjectsScreen } from "../screens/projects/ProjectsScreen";
import { SettingsScreen } from "../screens/settings/SettingsScreen";
import { TransformsScreen } from "../screens/transforms/TransformsScreen";
import { UsageScreen } from "../screens/usage/UsageScreen";
import { restore, useRoute, type Route } from "./memory";
import { Palette } from "./Palette";
import { Sidebar } from "./Sidebar";
import { StartupContext } from "./startup";
import { LeaveDialog } from "./unsaved";
import { useShortcuts } from "./useShortcuts";

async function start() {
  const startup = await call("start", null);
  restore(startup.memory);
  receive(startup.chats);
  setTimeout(() => void call("warmSandbox", null), 2000); // After the first screen has had the processor.
  return startup;
}

export function App() {
  const startup = useQuery({ queryKey: ["start"], queryFn: start, staleTime: Infinity });
  const route = useRoute();
  const [palette, setPalette] = useState(false);
  const openPalette = () => setPalette(true);
  useShortcuts(openPalette);
  useEffect(refreshSessions, [route.screen]); // The command may have run something since.
  if (startup.isPending) return null; // It takes milliseconds; anything here would only flash.
  if (startup.isError) {
    return <Failed title="Paddock can’t start" error={startup.error} retry={() => void startup.refetch()} />;
  }
  return (
    <StartupContext value={startup.data}>
      <div className="flex h-full">
        <Sidebar onPalette={openPalette} />
        <main className="flex min-w-0 flex-1 flex-col">
          <Boundary key={JSON.stringify(route)}>{screenFor(route)}</Boundary>
        </main>
      </div>
      {palette && <Palette onClose={() => setPalette(false)} />}
      <LeaveDialog />
    </StartupContext>
  );
}

function screenFor(route: Route) {
  switch (route.screen) {
    case "chat":
      return <ChatScreen sessionId={route.sessionId} />;
    case "history":
      return route.sessionId ? <SessionScreen id={route.sessionId} messageId={route.messageId} /> : <HistoryScreen />;
    case "usage":
      return <UsageScreen />;
    case "agents":
      return <AgentsScreen />;
    case "projects":
      return <ProjectsScreen />;
    case "transforms":
      return <TransformsScreen />;
    case "apis":
      return <ApisScreen />;
    case "settings":
      return <SettingsScreen />;
    case "keys":
      return <KeysScreen />;
    default:
      return <DoctorScreen />;
  }
}
