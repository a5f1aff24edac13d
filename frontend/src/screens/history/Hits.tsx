import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ArrowDownWideNarrow, SearchX } from "lucide-react";
import { memo } from "react";
import type { Hit, Role } from "../../api/types";
import { Button } from "../../components/Button";
import { Picker, type Choice } from "../../components/Picker";
import { Empty, Spinner, Unready } from "../../components/states";
import { formatWhen, visible } from "../../format";
import { withMachine } from "../../shell/machine";
import { useRuntimeName } from "../../shell/startup";
import { countHits, hitRows, type HitRow } from "./hitRows";
import { hitsQuery, openHit } from "./lists";
import { Results } from "./Results";
import { UndoneMark } from "./UndoneMark";
import { useSessionFolders } from "./useSessionFolders";
import { narrow, useView, type Order } from "./view";

export const roleNames: Record<Role, string> = {
  user: "Prompt",
  assistant: "Answer",
  reasoning: "Reasoning",
  tool: "Tool",
  system: "Notice",
};

const orders: Choice<Order>[] = [
  { value: "newest", label: "Newest first" },
  { value: "relevance", label: "Best match first" },
];

export function Hits({ text }: { text: string }) {
  const { role, scope, order, limit } = useView();
  const found = useQuery({ ...hitsQuery({ text, role, scope, order, limit }), placeholderData: keepPreviousData });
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
  const rows = hitRows(hits);
  return (
    <>
      {damage}
      <div className="flex h-9 shrink-0 items-center gap-2 pr-2 pl-4 text-xs font-medium text-muted">
        {summary(hits, more, order)}
        {more && (
          <Button look="quiet" className="h-6!" onClick={() => useView.setState({ limit: limit * 4 })}>
            Find more
          </Button>
        )}
        {found.isPlaceholderData && <Spinner label="Searching" />}
        <span className="flex-1" />
        <Picker
          label="Order"
          icon={ArrowDownWideNarrow}
          value={order}
          choices={orders}
          onChange={(order) => narrow({ order })}
        />
      </div>
      <Results label="Hits" count={rows.length} rowHeight={32}>
        {(index) => rows[index] && <Row {...rows[index]} />}
      </Results>
    </>
  );
}

function summary(hits: Hit[], more: boolean, order: Order) {
  if (more) return `The ${order === "newest" ? "newest" : "best"} ${countHits(hits)}`;
  return (hits.some((hit) => hit.moreInSession) ? "More than " : "") + countHits(hits);
}

const Row = memo(function Row({ kind, hit }: HitRow) {
  const open = () => openHit({ kind, hit });
  const look = kind === "session" ? "border-t pl-4" : "pl-8";
  return (
    <button type="button" tabIndex={-1} className={`flex items-center gap-3 pr-4 text-left ${look}`} onClick={open}>
      {kind === "session" && <Heading hit={hit} />}
      {kind === "hit" && <Snippet hit={hit} />}
      {kind === "more" && <span className="text-xs text-muted">Find the rest in this session…</span>}
    </button>
  );
});

function Heading({ hit }: { hit: Hit }) {
  const runtimeName = useRuntimeName();
  const { nameOf } = useSessionFolders();
  return (
    <>
      <span className="min-w-0 flex-1 truncate font-semibold">{hit.title || "Untitled"}</span>
      <span className="max-w-1/2 truncate text-xs text-muted">
        {[runtimeName(hit.runtime), withMachine(nameOf(hit.cwd), hit.machine)].filter(Boolean).join(" · ")}
      </span>
    </>
  );
}

function Snippet({ hit }: { hit: Hit }) {
  const points = Array.from(hit.snippet);
  const cuts = [0, ...hit.marks.flat()];
  return (
    <>
      <span className="w-16 shrink-0 text-xs text-muted">{hit.inTitle ? "Title" : roleNames[hit.role]}</span>
      <span className="min-w-0 flex-1 truncate">
        {hit.undone && <UndoneMark />}
        {cuts.map((from, index) => {
          const piece = visible(points.slice(from, cuts[index + 1]).join(""));
          return index % 2 ? <mark key={index}>{piece}</mark> : piece;
        })}
      </span>
      <span className="text-xs whitespace-nowrap text-muted">{formatWhen(hit.timestamp)}</span>
    </>
  );
}
