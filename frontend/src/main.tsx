import { QueryClientProvider } from "@tanstack/react-query";
import { Tooltip } from "radix-ui";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { call, listen } from "./api/bridge";
import { asksForSync, isRejected, queryClient, refreshHistory, refreshReports, refreshSessions } from "./api/queries";
import { ignoreSecondClick } from "./components/doubleClick";
import { Boundary } from "./components/states";
import { drawKeyFirst, receive } from "./screens/chat/chats";
import { receiveMachines } from "./screens/machines/state";
import { App, startQuery } from "./shell/App";
import { navigate } from "./shell/memory";
import { showFailure } from "./shell/overlayState";
import "./styles/index.css";

// Listening starts before any snapshot is asked for, so no update falls between.
listen("chats", (updates) => {
  receive(updates);
  if (updates.some((update) => update.state)) refreshSessions();
  if (updates.some(({ state }) => state && !state.running)) refreshReports(isRejected);
});
listen("synced", (state) => {
  queryClient.setQueryData(["sync"], state);
  refreshHistory();
  if (!state.progress) refreshReports(asksForSync);
});
listen("machines", receiveMachines);
listen("open", (sessionId) => navigate({ screen: "chat", sessionId }));
window.addEventListener("focus", refreshSessions);
window.addEventListener("focus", () => void call("refreshMachines", null).catch(() => undefined));
window.addEventListener("unhandledrejection", (event) => showFailure(event.reason));
window.addEventListener("keydown", drawKeyFirst, { capture: true });
window.addEventListener("click", ignoreSecondClick, { capture: true });

// The web view would otherwise navigate to whatever is dropped on it.
for (const type of ["dragenter", "dragover", "drop"]) window.addEventListener(type, (event) => event.preventDefault());

const starting = queryClient.query(startQuery).catch(() => undefined); // App shows a failure.
const root = createRoot(document.getElementById("root") ?? document.body);

// With Go's answer at hand, the first render is the first screen.
void starting.then(() =>
  root.render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <Tooltip.Provider delayDuration={500}>
          <Boundary>
            <App />
          </Boundary>
        </Tooltip.Provider>
      </QueryClientProvider>
    </StrictMode>,
  ),
);
