import { ChevronRight, Folder, Plus, Server, Unplug } from "lucide-react";
import { useState } from "react";
import { RowButton } from "../../components/Button";
import { movedTo, setNewChatSettings, useNewChatSettings } from "../../screens/chat/settings";
import { isOutOfReach, useMachineInfo } from "../../screens/machines/state";
import { addressOf } from "../machine";
import { navigate, remember, sessionOf, useMemory, useRoute } from "../memory";
import { useShortPath } from "../startup";
import { rowLook } from "./Link";
import { RecentRow } from "./rows";
import { firstOf, type ProjectGroup } from "./work";

const shownAtFirst = 5;

/** One project's recent sessions, under a heading that folds them away. */
export function Project({
  group: { root, machine, sessions },
  name,
  now,
}: {
  group: ProjectGroup;
  name: string;
  now: number;
}) {
  const shortPath = useShortPath();
  const openId = sessionOf(useRoute());
  const lastSettings = useNewChatSettings();
  const foldedRoots = useMemory((memory) => memory.foldedProjects) ?? [];
  const address = addressOf(root, machine);
  const folded = foldedRoots.includes(address);
  const info = useMachineInfo(machine);
  const [showsAll, setShowsAll] = useState(false);
  const few = firstOf(sessions, folded ? 0 : shownAtFirst, openId);
  const toggle = () =>
    remember("foldedProjects", folded ? foldedRoots.filter((other) => other !== address) : [...foldedRoots, address]);
  const startChat = () => {
    setNewChatSettings(
      movedTo({ runtime: sessions[0]?.runtime ?? "", dir: root, ...lastSettings }, { dir: root, machine }),
    );
    navigate({ screen: "chat" });
  };
  return (
    <section aria-label={name}>
      <h2 className="group relative text-xs font-medium text-muted">
        <button
          type="button"
          title={shortPath(address)}
          aria-expanded={!folded}
          className={`${rowLook} h-7 pr-8`}
          onClick={toggle}
        >
          {!machine && <Folder />}
          {machine &&
            (info && isOutOfReach(info) ? (
              <Unplug role="img" aria-label="Out of reach" className="text-warn" />
            ) : (
              <Server />
            ))}
          <span className="truncate">{name}</span>
          <ChevronRight className={`-ml-1 size-3! ${folded ? "" : "rotate-90"}`} />
        </button>
        {root && (
          <RowButton
            label={`Start a chat in ${name}`}
            className="absolute top-0 right-0 opacity-0 group-hover:opacity-100 group-has-focus-visible:opacity-100"
            onClick={startChat}
          >
            <Plus />
          </RowButton>
        )}
      </h2>
      <ul className="space-y-px">
        {(showsAll && !folded ? sessions : few).map((session) => (
          <RecentRow key={session.id} session={session} now={now} />
        ))}
      </ul>
      {!folded && few.length < sessions.length && (
        <button type="button" className={`${rowLook} pl-7.5 text-xs text-muted`} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show fewer" : `Show ${sessions.length - few.length} more`}
        </button>
      )}
    </section>
  );
}
