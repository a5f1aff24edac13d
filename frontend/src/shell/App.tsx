import { queryOptions, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { call } from "../api/bridge";
import { refreshSessions } from "../api/queries";
import { Boundary, Failed } from "../components/states";
import { receive } from "../screens/chat/chats";
import { receiveFirstMachines } from "../screens/machines/state";
import { restore, useRoute } from "./memory";
import { onDemand } from "./onDemand";
import { screenFor } from "./screens";
import { Sidebar } from "./sidebar/Sidebar";
import { StartupContext } from "./startup";
import { useEditReports } from "./unsaved";

const Overlays = onDemand("overlays", async () => (await import("./Overlays")).Overlays);

async function start() {
  const startup = await call("start", null);
  restore(startup.memory);
  receive(startup.chats);
  receiveFirstMachines(startup.machines);
  setTimeout(() => void call("warmSandbox", null), 2000); // After the first screen has had the processor.
  return startup;
}

export const startQuery = queryOptions({ queryKey: ["start"], queryFn: start, staleTime: Infinity });

export function App() {
  const startup = useQuery(startQuery);
  const route = useRoute();
  useEffect(refreshSessions, [route.screen]); // The command may have run something since.
  useEditReports();
  if (startup.isPending) return null; // It takes milliseconds; anything here would only flash.
  if (startup.isError) {
    return <Failed title="Paddock can’t start" error={startup.error} retry={() => void startup.refetch()} />;
  }
  return (
    <StartupContext value={startup.data}>
      <div className="flex h-full">
        <Sidebar />
        <main className="flex min-w-0 flex-1 flex-col">
          <Boundary key={JSON.stringify(route)}>{screenFor(route)}</Boundary>
        </main>
      </div>
      <Overlays />
    </StartupContext>
  );
}
