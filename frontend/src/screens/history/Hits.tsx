import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { memo, useState } from "react";
import { call } from "../../api/bridge";
import type { Hit, Role, Scope } from "../../api/types";
import { Button } from "../../components/Button";
import { Empty, Spinner, Unready } from "../../components/states";
import { formatCount, formatWhen, visible } from "../../format";
import { navigate } from "../../shell/memory";
import { useRuntimeName } from "../../shell/startup";
import { Results } from "./Results";
import { UndoneMark } from "./UndoneMark";
import { useSessionFolders } from "./useSessionFolders";
import { useView } from "./view";

export const roleNames: Record<Role, string> = {
  user: "Prompt",
  assistant: "Answer",
  reasoning: "Reasoning",
  tool: "Tool",
  system: "Notice",
};

const page = 100;

export function Hits({ text, role, scope }: { text: string; role?: Role; scope: Scope }) {
  const search = JSON.stringify([text, role, scope]);
  const [wanted, setWanted] = useState(() => ({ search, limit: Math.max(page, useView.getState().active + 1) }));
  const limit = wanted.search === search ? wanted.limit : page;
  const found = useQuery({
    queryKey: ["sessions", "search", search, limit],
    queryFn: () => call("search", { ...scope, text, role, limit }),
    placeholderData: keepPreviousData,
    gcTime: 30_000,
  });
  if (!found.isSuccess) return <Unready query={found} failure="The search failed" rows={6} />;
  const { hits, more, damaged } = found.data;
  const damage = damaged && (
    <p role="alert" className="shrink-0 border-b px-4 py-1.5 text-xs text-warn">
      A part of the history is damaged, so hits may be missing. Repair it in Settings.
    </p>
  );
  if (hits.length === 0) {
    return (
      <>
        {damage}
        <Empty icon={SearchX} title="Nothing was found">
          Every word must occur in one message or title. Quotes make a phrase.
        </Empty>
      </>
    );
  }
  return (
    <>
      {damage}
      <div className="flex h-8 shrink-0 items-center gap-2 border-b px-4 text-xs font-medium text-muted">
        {summary(hits, more)}
        {more && (
          <Button look="quiet" className="h-6!" onClick={() => setWanted({ search, limit: limit * 4 })}>
            Find more
          </Button>
        )}
        {found.isPlaceholderData && <Spinner label="Searching" />}
      </div>
      <Results label="Hits" count={hits.length} rowHeight={56}>
        {(index) => hits[index] && <Row hit={hits[index]} />}
      </Results>
    </>
  );
}

function summary(hits: Hit[], more: boolean) {
  const titles = hits.filter((hit) => hit.inTitle).length;
  const messages = hits.length - titles;
  const counts = [messages > 0 && formatCount(messages, "message"), titles > 0 && formatCount(titles, "title")];
  return (more ? "The newest " : "") + counts.filter(Boolean).join(" and ");
}

const Row = memo(function Row({ hit }: { hit: Hit }) {
  const runtimeName = useRuntimeName();
  const { nameOf } = useSessionFolders();
  const points = Array.from(hit.snippet);
  const cuts = [0, ...hit.marks.flat()];
  return (
    <button
      type="button"
      tabIndex={-1}
      className="block px-4 text-left"
      onClick={() => navigate({ screen: "history", sessionId: hit.sessionId, messageId: hit.messageId })}
    >
      <span className="block truncate">
        {cuts.map((from, index) => {
          const piece = visible(points.slice(from, cuts[index + 1]).join(""));
          return index % 2 ? <mark key={index}>{piece}</mark> : piece;
        })}
      </span>
      <span className="flex gap-3 text-xs text-muted">
        <span className="min-w-0 flex-1 truncate">
          {hit.undone && <UndoneMark />}
          {hit.inTitle ? "Title of a session" : `${roleNames[hit.role]} in ${hit.title || "Untitled"}`}
        </span>
        {[runtimeName(hit.runtime), nameOf(hit.cwd), formatWhen(hit.timestamp)].filter(Boolean).join(" · ")}
      </span>
    </button>
  );
});
