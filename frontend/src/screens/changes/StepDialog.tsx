import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleAlert, Info } from "lucide-react";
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
  const taking = useMutation({
    mutationFn: () => call("takeStep", { ...step, key: preview.data?.key }),
    onError: () => preview.refetch(),
    onSuccess: () => {
      onClose();
      onDone?.();
    },
    onSettled: () => void refreshChanges(),
  });
  const error = taking.error ?? preview.error;
  const canTake = preview.data?.conflicts.length === 0 && !preview.isError && !taking.isPending;
  function goOn() {
    onClose();
    instead?.run();
  }
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      {instead && (
        <Button disabled={taking.isPending} onClick={goOn}>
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
      {preview.data && <Effects preview={preview.data} />}
      {error && (
        <p role="alert" className="whitespace-pre-wrap text-bad wrap-anywhere">
          {messageOf(error)}
        </p>
      )}
    </Dialog>
  );
}

function Effects({ preview: { files, conflicts, warnings } }: { preview: StepPreview }) {
  const isStopped = conflicts.length > 0;
  return (
    <>
      {isStopped && (
        <p role="alert" className="flex gap-2 text-bad">
          <CircleAlert className="mt-0.75" />
          This would overwrite later changes in {formatCount(conflicts.length, "file")}, so nothing will be changed.
          Undo the later turn first, or revert the other files in Changes.
        </p>
      )}
      {!isStopped && files.length === 0 && <p>No file needs to change.</p>}
      {files.length + conflicts.length > 0 && (
        <ul
          tabIndex={0}
          aria-label="Files"
          className="max-h-56 min-h-8 divide-y overflow-y-auto rounded-lg border bg-panel"
        >
          {[...conflicts, ...files].map(({ path, what }, at) => (
            <li key={path} className="flex justify-between gap-3 px-3 py-1.5 text-xs">
              <span className="font-mono wrap-anywhere">{visible(path)}</span>
              <span className={`max-w-1/2 shrink-0 text-right ${at < conflicts.length ? "text-bad" : "text-muted"}`}>
                {what}
              </span>
            </li>
          ))}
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
