import { Fence, Search } from "lucide-react";
import { useEffect } from "react";
import { call } from "../../api/bridge";
import { IconButton } from "../../components/Button";
import { openPalette } from "../overlayState";
import { workPlaces } from "../places";
import { useShortcuts } from "../useShortcuts";
import { ArchivedNote } from "./archive";
import { Footer } from "./Footer";
import { Link } from "./Link";
import { openNextRequest, useMarkRead, useWork } from "./useWork";
import { WorkList } from "./WorkList";

let showing: Promise<unknown> = Promise.resolve();

/** One call follows another, since calls that overlap may arrive in any order. */
function showWaiting(count: number) {
  const send = () => call("setWaiting", count);
  showing = showing.then(send, send);
}

export function Sidebar() {
  const { query, work } = useWork();
  useShortcuts({ K: openPalette, J: () => openNextRequest(work.waiting) });
  useMarkRead(query.data);
  const waitingCount = work.waiting.length;
  useEffect(() => showWaiting(waitingCount), [waitingCount]);
  return (
    <nav aria-label="Main" className="flex w-64 shrink-0 flex-col border-r bg-panel select-none xl:w-72">
      <div className="flex h-11 shrink-0 items-center gap-2 pr-2 pl-4 font-semibold">
        <Fence className="text-accent" /> Paddock
        <IconButton label="Commands (Ctrl+K)" className="ml-auto" onClick={openPalette}>
          <Search />
        </IconButton>
      </div>
      <div className="space-y-px px-2 pb-2">
        {workPlaces.map(({ icon: Icon, label, route, key }) => (
          <Link key={label} to={route} title={key && `Ctrl+${key}`}>
            <Icon className="text-muted" /> {label}
          </Link>
        ))}
      </div>
      <WorkList query={query} work={work} />
      <ArchivedNote />
      <Footer />
    </nav>
  );
}
