import { MachineContext } from "./machine";
import type { Route } from "./memory";
import { onDemand } from "./onDemand";

const AgentsScreen = onDemand("agents", async () => (await import("../screens/agents/AgentsScreen")).AgentsScreen);
const ApisScreen = onDemand("apis", async () => (await import("../screens/apis/ApisScreen")).ApisScreen);
const ChatScreen = onDemand("chat", async () => (await import("../screens/chat/ChatScreen")).ChatScreen);
const CompareScreen = onDemand("compare", async () => (await import("../screens/compare/CompareScreen")).CompareScreen);
const DoctorScreen = onDemand("doctor", async () => (await import("../screens/doctor/DoctorScreen")).DoctorScreen);
const HistoryScreen = onDemand("history", async () => (await import("../screens/history/HistoryScreen")).HistoryScreen);
const SessionScreen = onDemand("session", async () => (await import("../screens/history/SessionScreen")).SessionScreen);
const FileScreen = onDemand("file", async () => (await import("../screens/blame/FileScreen")).FileScreen);
const KeysScreen = onDemand("keys", async () => (await import("../screens/keys/KeysScreen")).KeysScreen);
const MachinesScreen = onDemand(
  "machines",
  async () => (await import("../screens/machines/MachinesScreen")).MachinesScreen,
);
const ProjectsScreen = onDemand(
  "projects",
  async () => (await import("../screens/projects/ProjectsScreen")).ProjectsScreen,
);
const SettingsScreen = onDemand(
  "settings",
  async () => (await import("../screens/settings/SettingsScreen")).SettingsScreen,
);
const TransformsScreen = onDemand(
  "transforms",
  async () => (await import("../screens/transforms/TransformsScreen")).TransformsScreen,
);
const UsageScreen = onDemand("usage", async () => (await import("../screens/usage/UsageScreen")).UsageScreen);

export function screenFor(route: Route) {
  switch (route.screen) {
    case "chat":
      return <ChatScreen sessionId={route.sessionId} />;
    case "compare":
      return <CompareScreen id={route.id} replayOf={route.replayOf} />;
    case "history":
      if (route.file) {
        return (
          <MachineContext value={route.machine ?? ""}>
            <FileScreen key={route.file} path={route.file} line={route.line} />
          </MachineContext>
        );
      }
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
    case "machines":
      return <MachinesScreen />;
    case "doctor":
      return (
        <MachineContext value={route.machine ?? ""}>
          <DoctorScreen />
        </MachineContext>
      );
    default:
      return <DoctorScreen />;
  }
}
