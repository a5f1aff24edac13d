import { useMutation, useQuery } from "@tanstack/react-query";
import { ShieldAlert } from "lucide-react";
import { useState } from "react";
import Textarea from "react-textarea-autosize";
import { call, messageOf } from "../../api/bridge";
import type { CommitFile, ReviewScope } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Loading, Spinner } from "../../components/states";
import { formatCount, visible } from "../../format";
import { remember, useMemory } from "../../shell/memory";

interface Props {
  scope: ReviewScope;
  onClose: () => void;
}

export function CommitDialog({ scope, onClose }: Props) {
  const { sessionId } = scope;
  const query = useQuery({
    queryKey: ["commitPlan", scope],
    queryFn: () => call("planCommit", scope),
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
  const message = useMemory((memory) => memory[`commit.${sessionId}`] ?? "");
  const [ticked, setTicked] = useState<Partial<Record<string, boolean>>>({});
  const { branch = "", files = [], unapproved = [], why = "" } = query.data ?? {};
  const isTicked = ({ path, obstacle, caution }: CommitFile) => !obstacle && (ticked[path] ?? !caution);
  const paths = files.filter(isTicked).map(({ path }) => path);
  const committing = useMutation({
    mutationFn: () => call("commit", { scope, paths, message, approved: unapproved }),
    onSuccess: () => remember(`commit.${sessionId}`, undefined),
    onError: () => query.refetch(),
  });

  if (committing.data) {
    const { id, output } = committing.data;
    return (
      <Dialog
        title={`Committed ${id}`}
        description={`${formatCount(paths.length, "file")} on ${branch || "a detached HEAD"}.`}
        onDismiss={onClose}
        actions={<Button onClick={onClose}>Close</Button>}
      >
        <Output text={output} />
      </Dialog>
    );
  }

  const canCommit = paths.length > 0 && /\S/.test(message) && !committing.isPending;
  // A hook may run for long, and its failure must not go unseen.
  const dismiss = () => (committing.isPending ? void call("stopCommit", sessionId) : onClose());
  const actions = (
    <>
      <Button onClick={dismiss}>{committing.isPending ? "Stop" : "Cancel"}</Button>
      <Button look="primary" disabled={!canCommit} onClick={() => committing.mutate()}>
        {committing.isPending && <Spinner label="Committing" />}
        {unapproved.length > 0 ? "Run these and commit" : `Commit ${formatCount(paths.length, "file")}`}
      </Button>
    </>
  );
  const tickAll = (isOn: boolean) => setTicked(Object.fromEntries(files.map(({ path }) => [path, isOn])));
  return (
    <Dialog
      wide
      title={branch ? `Commit to ${branch}` : "Commit"}
      description="The files are committed as they are now, with your name and your hooks. Whatever else is staged stays staged."
      onDismiss={() => !committing.isPending && onClose()}
      actions={actions}
    >
      {query.isPending && <Loading rows={3} />}
      {query.error && (
        <p role="alert" className="text-bad wrap-anywhere">
          {messageOf(query.error)}
        </p>
      )}
      {query.data && (
        <>
          <Textarea
            autoFocus
            aria-label="Commit message"
            placeholder="Commit message"
            className="field shrink-0 resize-none py-1.25"
            minRows={2}
            maxRows={6}
            value={message}
            onChange={({ target }) => remember(`commit.${sessionId}`, target.value || undefined)}
            onKeyDown={({ key, ctrlKey }) => key === "Enter" && ctrlKey && canCommit && committing.mutate()}
          />
          <div className="max-h-60 min-h-16 divide-y overflow-y-auto rounded-lg border text-xs *:flex *:items-center *:gap-2 *:px-3 *:py-1.5">
            <label className="sticky top-0 bg-panel font-medium">
              <input
                type="checkbox"
                className="accent-accent"
                checked={paths.length > 0 && files.every((file) => !!file.obstacle || isTicked(file))}
                onChange={({ target }) => tickAll(target.checked)}
              />
              {paths.length} of {formatCount(files.length, "file")}
            </label>
            {files.map((file) => (
              <label key={file.path}>
                <input
                  type="checkbox"
                  className="accent-accent"
                  disabled={!!file.obstacle}
                  checked={isTicked(file)}
                  onChange={({ target }) => setTicked({ ...ticked, [file.path]: target.checked })}
                />
                <span className="flex-1 font-mono wrap-anywhere">{visible(file.path)}</span>
                <span className={`max-w-1/2 text-right ${file.caution ? "text-warn" : "text-muted"}`}>
                  {file.obstacle ?? file.caution}
                </span>
              </label>
            ))}
          </div>
        </>
      )}
      {unapproved.length > 0 && (
        <div className="flex gap-2 rounded-lg border border-warn/40 p-3">
          <ShieldAlert className="mt-0.75 text-warn" />
          <div className="min-w-0">
            <p>{why}</p>
            <pre className="code px-0 pb-0">{visible(unapproved.join("\n"))}</pre>
          </div>
        </div>
      )}
      {committing.error && (
        <div role="alert" className="flex min-h-24 flex-col gap-1.5">
          <p className="font-medium text-bad">Nothing was committed.</p>
          <Output text={messageOf(committing.error)} />
        </div>
      )}
    </Dialog>
  );
}

function Output({ text }: { text: string }) {
  return (
    <pre tabIndex={0} className="code max-h-52 overflow-y-auto rounded-lg border bg-panel">
      {visible(text)}
    </pre>
  );
}
