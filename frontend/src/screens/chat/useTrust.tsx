import { useState } from "react";
import { call } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import type { ChatSettings, Folder } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { folderName } from "../../format";
import { addressOf } from "../../shell/machine";
import { remember, useMemory } from "../../shell/memory";

type Verdict = "trust" | "distrust" | "dismiss";

/**
 * Gives a function that checks a folder and asks once whether to trust it, if it has anything to turn
 * on. That returns the folder's true path, or nothing if the question is dismissed.
 */
export function useTrust() {
  const [question, setQuestion] = useState<{ folder: Folder; machine?: string; answer: (verdict: Verdict) => void }>();

  async function settle(settings: ChatSettings, { askAgain = false } = {}) {
    const folder = await call("inspectFolder", settings);
    const { machine } = settings;
    const untrusted = `untrusted.${addressOf(folder.dir, machine)}` as const;
    const declined = folder.refused || useMemory.getState()[untrusted];
    if (folder.skipped.length === 0 || (declined && !askAgain)) return folder.dir;
    const verdict = await new Promise<Verdict>((answer) => setQuestion({ folder, machine, answer }));
    setQuestion(undefined);
    if (verdict === "dismiss") return undefined;
    if (verdict === "trust") await call("trustFolder", folder.dir, machine).then(refreshSaved);
    remember(untrusted, verdict === "distrust" || undefined);
    return folder.dir;
  }

  const dialog = question && (
    <Dialog
      title={`Do you trust “${folderName(question.folder.dir)}”?`}
      description={`${risk} ${scopeOf(question.folder)}`}
      onDismiss={() => question.answer("dismiss")}
      actions={
        <>
          <Button onClick={() => question.answer("dismiss")}>Cancel</Button>
          <Button onClick={() => question.answer("distrust")}>Continue without trust</Button>
          <Button onClick={() => question.answer("trust")}>Trust this folder</Button>
        </>
      }
    >
      <div className="rounded-lg border bg-panel">
        <p className="code">{addressOf(question.folder.dir, question.machine)}</p>
        <p className="border-t px-3 py-2 text-xs text-muted">It has {question.folder.skipped.join(", ")}.</p>
      </div>
    </Dialog>
  );
  return { settle, dialog };
}

const risk =
  "It has its own instructions or settings, which can run commands as you. They stay off unless you trust it.";

const scopeOf = ({ alone }: Folder) =>
  alone ? "Trust covers none of the folders inside." : "Trust covers the folders inside, but no other repository.";
