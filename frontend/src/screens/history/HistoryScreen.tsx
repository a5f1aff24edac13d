import { MessageSquare, Search, Star } from "lucide-react";
import { useEffect, useState } from "react";
import type { Role } from "../../api/types";
import { Button, IconButton } from "../../components/Button";
import { Picker, type Choice } from "../../components/Picker";
import { Screen } from "../../components/Screen";
import { useSettled } from "../../components/useSettled";
import { OpenFileButton } from "../blame/OpenFile";
import { useCurrentPrices } from "../usage/useCurrentPrices";
import { Filters } from "./Filters";
import { Hits, roleNames } from "./Hits";
import { isForList } from "./listKeys";
import { openActive } from "./lists";
import { Sessions } from "./Sessions";
import { SourcesDialog } from "./SourcesDialog";
import { SyncStatus } from "./SyncStatus";
import { narrow, useView } from "./view";

const roles: Choice<Role | "">[] = [
  { value: "", label: "All messages" },
  ...Object.entries(roleNames).map(([value, label]) => ({ value: value as Role, label })),
];

function openOnEnter(event: KeyboardEvent) {
  // The list itself shows why it could not be read.
  if (event.key === "Enter" && isForList(event)) openActive().catch(() => undefined);
}

export function HistoryScreen() {
  const { text, role, scope } = useView();
  const query = useSettled(text, 100).trim();
  const [choosing, setChoosing] = useState(false);
  useCurrentPrices();
  useEffect(() => {
    window.addEventListener("keydown", openOnEnter);
    return () => window.removeEventListener("keydown", openOnEnter);
  }, []);
  const aside = (
    <>
      <SyncStatus />
      <OpenFileButton />
      <Button onClick={() => setChoosing(true)}>Sources</Button>
    </>
  );
  return (
    <Screen title="History" aside={aside}>
      <div className="flex shrink-0 flex-wrap items-center gap-1 border-b px-4 py-2">
        <div className="relative mr-1 min-w-32 flex-1">
          <Search className="pointer-events-none absolute top-2.25 left-2.5 text-muted" />
          <input
            autoFocus
            type="search"
            aria-label="Search"
            placeholder="Search titles and messages"
            spellCheck={false}
            className="field truncate pl-8"
            value={text}
            onChange={(event) => narrow({ text: event.target.value })}
            onKeyDown={(event) => event.key === "Escape" && narrow({ text: "" })}
          />
        </div>
        {query && (
          <Picker
            label="Role"
            icon={MessageSquare}
            value={role}
            choices={roles}
            onChange={(role) => narrow({ role })}
          />
        )}
        <Filters scope={scope} onChange={(scope) => narrow({ scope })} />
        <IconButton
          label="Only starred"
          aria-pressed={!!scope.starred}
          onClick={() => narrow({ scope: { ...scope, starred: !scope.starred } })}
        >
          <Star className={scope.starred ? "fill-current text-warn" : ""} />
        </IconButton>
      </div>
      {query ? <Hits text={query} /> : <Sessions scope={scope} />}
      {choosing && <SourcesDialog onClose={() => setChoosing(false)} />}
    </Screen>
  );
}
