import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Binary } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { call, messageOf } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import type { SourcePreview, Trial } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Outcome } from "../../components/Outcome";
import { Screen } from "../../components/Screen";
import { Select } from "../../components/Select";
import { Empty, Loading, Spinner } from "../../components/states";
import { useSettled } from "../../components/useSettled";
import { formatBytes } from "../../format";
import { remember, type TransformDraft } from "../../shell/memory";
import { Pane } from "./Pane";
import { SessionPreview, SourceFiles } from "./SourcePanes";

const CodeEditor = lazy(() => import("../../components/CodeEditor"));

/** Edits a transform, and runs it on a sample after each change. */
export function Workbench({ draft }: { draft: TransformDraft }) {
  const { source, state, config, glob, saved } = draft;
  const change = (changes: Partial<TransformDraft>) => remember("transform", { ...draft, ...changes });
  const asked = useSettled({ name: saved?.name ?? "", source, state, config, glob });
  const trial = useQuery({
    queryKey: ["trial", asked],
    queryFn: async (): Promise<(Trial & { preview?: SourcePreview }) | null> => {
      if (asked.glob === undefined) return call("tryTransform", asked);
      const tried = { name: asked.name, source: asked.source, glob: asked.glob };
      return asked.glob.trim() ? call("trySource", tried) : null;
    },
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const error = trial.error ?? trial.data?.error;
  return (
    <Screen title={saved?.name ?? "New transform"} aside={<Actions draft={draft} change={change} />}>
      <div className="grid min-h-0 flex-1 grid-cols-[minmax(0,3fr)_minmax(0,2fr)] grid-rows-1 divide-x">
        {source === undefined ? (
          <div className="flex">
            <Empty icon={Binary} title="A WebAssembly module">
              It can be tried here, but not edited.
            </Empty>
          </div>
        ) : (
          <Suspense fallback={<Loading />}>
            <CodeEditor
              label="Code"
              initial={source}
              fault={trial.data ?? undefined}
              onChange={(source) => change({ source })}
            />
          </Suspense>
        )}
        <div className="flex flex-col divide-y">
          <label className="flex items-center gap-2 px-3 py-1.5 text-xs text-muted">
            Try it
            <Select
              quiet
              aria-label="Try it"
              value={glob === undefined ? "sample" : "files"}
              onChange={(on) => change({ glob: on === "files" ? "" : undefined })}
            >
              <option value="sample">on a sample</option>
              <option value="files">as a history source</option>
            </Select>
          </label>
          {glob === undefined ? (
            <>
              <Sample label="State" className="flex-2" value={state} onChange={(state) => change({ state })} />
              <Sample label="Config" className="flex-1" value={config} onChange={(config) => change({ config })} />
            </>
          ) : (
            <SourceFiles draft={draft} onChange={(glob) => change({ glob })} />
          )}
          <Pane
            title="Result"
            className="flex-3"
            aside={trial.isFetching ? <Spinner label="Running" /> : trial.data && costOf(trial.data)}
          >
            {glob === undefined || error ? (
              <Outcome label="Result" value={trial.data?.value} error={error} />
            ) : (
              <SessionPreview preview={trial.data?.preview} />
            )}
          </Pane>
          {trial.data?.logs && (
            <Pane title="Logs" className="flex-2">
              <Outcome label="Logs" value={trial.data.logs} />
            </Pane>
          )}
        </div>
      </div>
    </Screen>
  );
}

const costOf = ({ milliseconds, memoryBytes }: Trial) =>
  [milliseconds && `${milliseconds.toFixed(1)} ms`, memoryBytes && formatBytes(memoryBytes)]
    .filter(Boolean)
    .join(" · ");

function Actions({ draft, change }: { draft: TransformDraft; change: (changes: Partial<TransformDraft>) => void }) {
  const { name, source, state, config, saved } = draft;
  const [asking, setAsking] = useState(false);
  const unsaved = source !== saved?.source;
  const close = () => {
    if (saved) remember(`sample.${saved.name}`, { state, config });
    remember("transform", undefined);
  };
  const saving = useMutation({
    mutationFn: (sent: { name: string; source?: string }) =>
      call("saveTransform", { name: sent.name, source: sent.source ?? "", replace: saved !== undefined }),
    // The user may have typed on meanwhile.
    onSuccess: (_, sent) => {
      change({ saved: sent });
      refreshSaved();
    },
  });
  const choices = (
    <>
      <Button onClick={() => setAsking(false)}>Keep editing</Button>
      <Button look="danger" onClick={close}>
        Discard
      </Button>
    </>
  );
  return (
    <>
      {saving.error && (
        <p role="alert" title={saving.error.message} className="line-clamp-2 max-w-xs text-xs text-bad">
          {messageOf(saving.error)}
        </p>
      )}
      {!saved && (
        <input
          aria-label="Name"
          placeholder="Name"
          className="field h-7! w-40!"
          value={name}
          onChange={({ target }) => change({ name: target.value })}
        />
      )}
      <Button onClick={unsaved ? () => setAsking(true) : close}>Close</Button>
      <Button look="primary" disabled={!unsaved} onClick={() => saving.mutate({ name, source })}>
        {unsaved ? "Save" : "Saved"}
      </Button>
      {asking && (
        <Dialog
          title="Discard the changes?"
          description="They have not been saved."
          actions={choices}
          onDismiss={() => setAsking(false)}
        />
      )}
    </>
  );
}

function Sample(props: { label: string; className: string; value: string; onChange: (text: string) => void }) {
  return (
    <Pane title={props.label} className={props.className}>
      <textarea
        aria-label={props.label}
        spellCheck={false}
        placeholder="{}"
        className="code min-h-0 flex-1 resize-none"
        value={props.value}
        onChange={({ target }) => props.onChange(target.value)}
      />
    </Pane>
  );
}
