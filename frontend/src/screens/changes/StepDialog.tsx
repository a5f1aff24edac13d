import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleAlert, Info } from "lucide-react";
import { useState } from "react";
import { call, messageOf } from "../../api/bridge";
import type { FileStep, StepPreview } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Loading } from "../../components/states";
import { formatCount, visible } from "../../format";
import { refreshChanges } from "./state";

interface Props {
  step: FileStep;
  title: string;
  description: string;
  /** The name of the button that takes the step. */
  action: string;
  /** A way to go on that changes no file. */
  instead?: { label: string; run: () => void };
  onDone?: () => void;
  onClose: () => void;
}

/** Shows what an undo or a redo would do to the files, and does it. */
export function StepDialog({ step, title, description, action, instead, onDone, onClose }: Props) {
  const preview = useQuery({ queryKey: ["stepPreview", step], queryFn: () => call("previewStep", step), gcTime: 0 });
  const [unticked, setUnticked] = useState<string[]>([]);
  const { files = [], conflicts = [] } = preview.data ?? {};
  const keep = [...conflicts, ...files].map(({ path }) => path).filter((path) => unticked.includes(path));
  const taking = useMutation({
    mutationFn: () => call("takeStep", { ...step, keep, key: preview.data?.key }),
    onError: () => preview.refetch(),
    onSuccess: () => {
      onClose();
      onDone?.();
    },
    onSettled: () => void refreshChanges(),
  });
  const error = taking.error ?? preview.error;
  const canTake = preview.isSuccess && conflicts.every(({ path }) => keep.includes(path)) && !taking.isPending;
  function chooseAlternative() {
    onClose();
    instead?.run();
  }
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      {instead && (
        <Button disabled={taking.isPending} onClick={chooseAlternative}>
          {instead.label}
        </Button>
      )}
      <Button look="primary" disabled={!canTake} onClick={() => taking.mutate()}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog title={title} description={description} onDismiss={onClose} actions={actions}>
      {preview.isPending && <Loading rows={2} />}
      {preview.data && <Effects preview={preview.data} keep={keep} onKeep={setUnticked} />}
      {error && (
        <p role="alert" className="whitespace-pre-wrap text-bad wrap-anywhere">
          {messageOf(error)}
        </p>
      )}
    </Dialog>
  );
}

interface EffectsProps {
  preview: StepPreview;
  /** The files that are to stay as they are. */
  keep: string[];
  onKeep: (paths: string[]) => void;
}

function Effects({ preview: { files, conflicts, warnings }, keep, onKeep }: EffectsProps) {
  const inTheWay = conflicts.filter(({ path }) => !keep.includes(path));
  return (
    <>
      {inTheWay.length > 0 && (
        <p role="alert" className="flex gap-2 text-bad">
          <CircleAlert className="mt-0.75" />
          This would overwrite later changes in {formatCount(inTheWay.length, "file")}, so nothing will be changed.
          Untick a file to keep it as it is.
        </p>
      )}
      {files.length + conflicts.length === 0 && <p>No file needs to change.</p>}
      {files.length + conflicts.length > 0 && (
        <ul
          tabIndex={0}
          aria-label="Files"
          className="max-h-56 min-h-8 divide-y overflow-y-auto rounded-lg border bg-panel"
        >
          {[...conflicts, ...files].map(({ path, what }, at) => {
            const isKept = keep.includes(path);
            const tone = at < conflicts.length && !isKept ? "text-bad" : "text-muted";
            return (
              <li key={path}>
                <label className="flex items-center gap-2 px-3 py-1.5 text-xs">
                  <input
                    type="checkbox"
                    className="accent-accent"
                    checked={!isKept}
                    onChange={() => onKeep(isKept ? keep.filter((other) => other !== path) : [...keep, path])}
                  />
                  <span className="flex-1 font-mono wrap-anywhere">{visible(path)}</span>
                  <span className={`max-w-1/2 shrink-0 text-right ${tone}`}>{isKept ? "stays as it is" : what}</span>
                </label>
              </li>
            );
          })}
        </ul>
      )}
      {warnings.map((warning) => (
        <p key={warning} className="flex gap-2 text-xs text-muted wrap-anywhere">
          <Info className="mt-0.5 text-warn" /> {warning}
        </p>
      ))}
    </>
  );
}

interface OwnProps {
  sessionId: string;
  onClose: () => void;
}

export function UndoDialog({ sessionId, runId, onClose }: OwnProps & { runId: string }) {
  return (
    <StepDialog
      step={{ sessionId, undo: [runId] }}
      title="Undo this turn’s changes?"
      description="Later edits stay, and the agent is told at its next turn. Redo brings the changes back."
      action="Undo"
      onClose={onClose}
    />
  );
}

export function RedoDialog({ sessionId, onClose }: OwnProps) {
  return (
    <StepDialog
      step={{ sessionId, redo: true }}
      title="Redo?"
      description="This brings back what the last undo or revert took away. Later edits stay."
      action="Redo"
      onClose={onClose}
    />
  );
}
