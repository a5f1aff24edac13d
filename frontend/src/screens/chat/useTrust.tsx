import { useState } from "react";
import { call } from "../../api/bridge";
import type { ChatSettings, Folder } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { folderName } from "../../format";
import { remember, useMemory } from "../../shell/memory";

type Verdict = "trust" | "distrust" | "dismiss";

/**
 * Gives a function that checks a folder and, the first time, asks whether to trust it. That
 * returns the folder's true path, or nothing if the question is dismissed.
 */
export function useTrust() {
  const [question, setQuestion] = useState<{ folder: Folder; answer: (verdict: Verdict) => void }>();

  async function settle(settings: ChatSettings, { askAgain = false } = {}) {
    const folder = await call("inspectFolder", settings);
    if (folder.trusted || (!askAgain && useMemory.getState()[`untrusted.${folder.dir}`])) return folder.dir;
    const verdict = await new Promise<Verdict>((answer) => setQuestion({ folder, answer }));
    setQuestion(undefined);
    if (verdict === "dismiss") return undefined;
    if (verdict === "trust") await call("trustFolder", folder.dir);
    remember(`untrusted.${folder.dir}`, verdict === "distrust" || undefined);
    return folder.dir;
  }

  const dialog = question && (
    <Dialog
      title={`Do you trust “${folderName(question.folder.dir)}”?`}
      description="A folder can bring its own hooks, MCP servers and settings, which run commands as you. They stay off unless you trust it. Trust also covers the folders inside."
      onDismiss={() => question.answer("dismiss")}
      actions={
        <>
          <Button onClick={() => question.answer("distrust")}>Continue without trust</Button>
          <Button look="primary" onClick={() => question.answer("trust")}>
            Trust this folder
          </Button>
        </>
      }
    >
      <div className="rounded-lg border bg-panel">
        <p className="code">{question.folder.dir}</p>
        {question.folder.skipped.length > 0 && (
          <p className="border-t px-3 py-2 text-xs text-muted">It brings {question.folder.skipped.join(", ")}.</p>
        )}
      </div>
    </Dialog>
  );
  return { settle, dialog };
}
