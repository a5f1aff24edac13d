import { Fence, Search } from "lucide-react";
import type { ReactNode } from "react";
import { useSessions } from "../api/queries";
import { IconButton } from "../components/Button";
import { Loading } from "../components/states";
import { SessionStatus } from "../screens/chat/SessionStatus";
import { projectNames } from "../screens/history/projectNames";
import { navigate, useRoute, type Route } from "./memory";
import { places } from "./places";
import { useRuntimeName } from "./startup";

export function Sidebar({ onPalette }: { onPalette: () => void }) {
  return (
    <nav aria-label="Main" className="flex w-60 shrink-0 flex-col border-r bg-panel select-none">
      <div className="flex h-11 shrink-0 items-center gap-2 pr-2 pl-4 font-semibold">
        <Fence className="text-accent" /> Paddock
        <IconButton label="Commands (Ctrl+K)" className="ml-auto" onClick={onPalette}>
          <Search />
        </IconButton>
      </div>
      <div className="space-y-px px-2">
        {places.map(({ icon: Icon, label, route }) => (
          <Link key={label} to={route}>
            <Icon className="text-muted" /> {label}
          </Link>
        ))}
      </div>
      <h2 className="mt-4 px-4 py-1 text-xs font-medium text-muted">Recent</h2>
      <Recent />
    </nav>
  );
}

function Recent() {
  const sessions = useSessions(50);
  const runtimeName = useRuntimeName();
  if (sessions.isPending) return <Loading rows={3} />;
  if (!sessions.data?.length) {
    return <p className="px-4 py-1 text-muted">{sessions.isError ? "Sessions can’t be read." : "No sessions yet."}</p>;
  }
  const projectName = projectNames(sessions.data.map(({ cwd }) => cwd));
  return (
    <ul className="min-h-0 flex-1 space-y-px overflow-y-auto px-2 pb-2">
      {sessions.data.map((session) => (
        <li key={session.id}>
          <Link to={{ screen: session.status ? "chat" : "history", sessionId: session.id }}>
            <span className="min-w-0 flex-1">
              <span className="block truncate">{session.title || "Untitled"}</span>
              <span className="block truncate text-xs text-muted">
                {runtimeName(session.runtime)} · {projectName(session.cwd)}
              </span>
            </span>
            <SessionStatus session={session} />
          </Link>
        </li>
      ))}
    </ul>
  );
}

const sessionOf = (route: Route) => ("sessionId" in route ? route.sessionId : undefined);

function Link({ to, children }: { to: Route; children: ReactNode }) {
  const route = useRoute();
  return (
    <button
      type="button"
      aria-current={route.screen === to.screen && sessionOf(route) === sessionOf(to) ? "page" : undefined}
      className="flex w-full items-center gap-2 rounded-md px-2 py-1.5 text-left hover:bg-hover aria-[current]:bg-selected"
      onClick={() => navigate(to)}
    >
      {children}
    </button>
  );
}
