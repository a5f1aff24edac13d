import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, GitFork, Search } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/bridge";
import type { Link, SessionFacts } from "../../api/types";
import { IconButton } from "../../components/Button";
import { Screen } from "../../components/Screen";
import { Loading, Unready } from "../../components/states";
import { formatSpent, formatTokens, tokensOf } from "../../format";
import { addressOf } from "../../shell/machine";
import { goBack, navigate, useBack } from "../../shell/memory";
import { useRuntimeName, useShortPath } from "../../shell/startup";
import { useShortcuts } from "../../shell/useShortcuts";
import { WithChanges } from "../changes/WithChanges";
import { FindBar, startFinding, type Match } from "./FindBar";
import { SessionActions } from "./SessionActions";
import { Transcript } from "./Transcript";
import { useOutline } from "./useOutline";
import { useView } from "./view";

export function SessionScreen({ id, messageId }: { id: string; messageId?: string }) {
  const facts = useQuery({
    queryKey: ["sessions", "facts", id],
    queryFn: () => call("sessionFacts", id),
    gcTime: 0,
    refetchInterval: (query) => (query.state.data?.status === "running" ? 1000 : false),
  });
  const session = facts.data;
  const outline = useOutline(session);
  const fromFile = useBack()?.file;
  const find = useView((view) => (view.find?.sessionId === id ? view.find : undefined));
  const [match, setMatch] = useState<Match | undefined>(() =>
    messageId ? { messageId, query: useView.getState().text } : undefined,
  );
  useShortcuts({ F: () => startFinding(id) });
  const back = (
    <IconButton label={fromFile ? "Back to the file" : "Back to History"} className="-mx-2" onClick={goBack}>
      <ArrowLeft />
    </IconButton>
  );
  const failed = [facts, outline].find((query) => query.isError);
  if (failed || !session) {
    return (
      <Screen title="History" lead={back}>
        <Unready query={failed ?? facts} failure="This session can’t be opened" />
      </Screen>
    );
  }
  const aside = (
    <>
      <IconButton label="Find in this session (Ctrl+F)" onClick={() => startFinding(id)}>
        <Search />
      </IconButton>
      <SessionActions session={session} />
    </>
  );
  return (
    <Screen title={session.title || "Untitled"} lead={back} aside={aside}>
      <WithChanges sessionId={id}>
        <Facts session={session} />
        {find && <FindBar session={session} text={find.text} onMatch={setMatch} />}
        {outline.data ? <Transcript session={session} entries={outline.data} match={match} /> : <Loading />}
      </WithChanges>
    </Screen>
  );
}

function Facts({ session }: { session: SessionFacts }) {
  const [runtimeName, shortPath] = [useRuntimeName(), useShortPath()];
  const tokens = tokensOf(session.usage);
  const facts = [
    runtimeName(session.runtime),
    shortPath(addressOf(session.cwd, session.machine)),
    new Date(session.startedAt).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" }),
    tokens > 0 && `${formatTokens(tokens)} tokens`,
    session.tokensUnknown && "tokens unknown",
    session.usage.costUsd !== null && formatSpent(session.usage),
    session.nativeId && !session.resumable && "The agent no longer has it to resume",
  ];
  return (
    <div className="max-h-24 shrink-0 overflow-y-auto border-b px-4 py-1.5 text-xs text-muted">
      <p className="wrap-anywhere">{facts.filter(Boolean).join(" · ")}</p>
      {session.links.map((link) => (
        <button
          key={link.sessionId}
          type="button"
          className="flex max-w-full items-center gap-1.5 rounded hover:text-ink"
          onClick={() => navigate({ screen: "history", sessionId: link.sessionId })}
        >
          <GitFork />
          <span className="truncate">
            {relation(link)} {runtimeName(link.runtime)}: {link.title || "Untitled"}
          </span>
        </button>
      ))}
    </div>
  );
}

function relation({ kind, parent }: Link) {
  if (kind === "fork") return parent ? "Forked from" : "Forked in";
  return parent ? "Taken over from" : "Handed to";
}
