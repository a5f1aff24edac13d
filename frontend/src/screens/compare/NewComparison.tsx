import { useMutation, useQuery } from "@tanstack/react-query";
import { Play, RotateCw, Shield, ShieldOff, Wallet } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
import { call, messageOf } from "../../api/bridge";
import type { PermissionMode, ReplayedTurn } from "../../api/types";
import { Button } from "../../components/Button";
import { Picker, type Choice } from "../../components/Picker";
import { Spinner } from "../../components/states";
import { navigate } from "../../shell/memory";
import { FolderPicker } from "../chat/FolderPicker";
import { useTrust } from "../chat/useTrust";
import { Entrants } from "./Entrants";
import { settingsOf, useForm } from "./form";
import { parseBudget } from "./words";

const modes: Choice<PermissionMode | "">[] = [
  { value: "", label: "Default", hint: "Edits its worktree and runs the check. Asks about the rest." },
  { value: "ask", label: "Ask", hint: "Asks before it changes anything" },
  { value: "bypass", label: "Bypass", hint: "Never asks, whatever it runs" },
];

const retryChoices: Choice[] = ["No retry", "1 retry", "2 retries", "3 retries"].map((label, count) => ({
  value: String(count),
  label,
}));

export function NewComparison({ replay }: { replay?: ReplayedTurn & { runId: string } }) {
  const { form, change } = useForm();
  const { dir, prompt } = replay ?? form;
  const [mode, setMode] = useState<PermissionMode | "">("");
  const trust = useTrust();
  const ofProject = useQuery({ queryKey: ["saved", "check", dir], queryFn: () => call("projectCheck", dir) });
  const check = form.checks[dir] ?? ofProject.data ?? "";

  const start = useMutation({
    mutationFn: async () => {
      const budgetUsd = parseBudget(form.budget);
      for (const entrant of form.entrants) {
        if (entrant.machine && !entrant.farDir) throw new Error(`Choose a folder on ${entrant.machine}.`);
        if (!(await trust.settle(settingsOf(entrant, dir)))) return;
      }
      const id = await call("startComparison", {
        targets: form.entrants.map(({ runtime, agent, model, machine, farDir }) => ({
          name: agent ?? runtime,
          model,
          machine,
          cwd: farDir,
        })),
        dir,
        prompt,
        replayOf: replay?.runId,
        check,
        retries: form.retries,
        budgetUsd,
        permissionMode: mode || undefined,
      });
      if (!replay) change({ prompt: "" });
      navigate({ screen: "compare", id });
    },
  });
  const ready = dir !== "" && (!!replay || prompt.trim() !== "") && !ofProject.isPending && !start.isPending;
  const startOnCtrlEnter = ({ key, ctrlKey }: KeyboardEvent) => {
    if (key === "Enter" && ctrlKey && ready) start.mutate();
  };

  return (
    <section aria-label="New comparison" className="space-y-3" onKeyDown={startOnCtrlEnter}>
      <p className="text-muted">
        {replay
          ? "Each agent gets this prompt and the conversation before it, with the files as they were then."
          : "Each agent gets this prompt in its own worktree. Your files stay as they are until you pick a result."}
      </p>
      <textarea
        aria-label="Prompt"
        placeholder="What should they do?"
        autoFocus={!replay}
        readOnly={!!replay}
        className="field block h-22! resize-y rounded-lg! px-3! py-2 text-base read-only:bg-panel"
        value={prompt}
        onChange={({ target }) => change({ prompt: target.value })}
      />
      <Entrants entrants={form.entrants} dir={dir} onChange={(entrants) => change({ entrants })} />
      <label className="grid grid-cols-[auto_1fr] items-center gap-x-3 gap-y-1">
        <span className="font-medium">Check</span>
        <input
          aria-label="Check command"
          placeholder="A command such as npm test"
          spellCheck={false}
          className="field font-mono text-xs"
          value={check}
          onChange={({ target }) => change({ checks: { ...form.checks, [dir]: target.value } })}
        />
        <span className="col-start-2 text-xs text-muted">
          {check.trim()
            ? "It runs each agent’s code with your permissions. A failure goes back to that agent."
            : "Without a check, you judge the results yourself."}
        </span>
      </label>
      <div className="-ml-2 flex flex-wrap items-center gap-1">
        <FolderPicker location={{ dir }} fixed disabled={!!replay} onChange={({ dir }) => change({ dir })} />
        <span className={mode === "bypass" ? "contents *:bg-bad/12 *:font-medium *:text-bad!" : "contents"}>
          <Picker
            label="Permissions"
            icon={mode === "bypass" ? ShieldOff : Shield}
            placeholder="Default permissions"
            value={mode}
            choices={modes}
            onChange={setMode}
          />
        </span>
        <Picker
          label="Retries"
          icon={RotateCw}
          value={String(form.retries)}
          choices={retryChoices}
          onChange={(count) => change({ retries: Number(count) })}
        />
        <label
          className="flex items-center gap-1.5 px-2 text-muted"
          title="An agent is stopped once it costs more, retries included."
        >
          <Wallet /> Budget each
          <input
            aria-label="Budget"
            placeholder="None"
            inputMode="decimal"
            className="field w-18! text-ink"
            value={form.budget}
            onChange={({ target }) => change({ budget: target.value })}
          />
          USD
        </label>
        <Button look="primary" className="ml-auto" title="Ctrl+Enter" disabled={!ready} onClick={() => start.mutate()}>
          {start.isPending ? <Spinner label="Starting" /> : <Play />} Start
        </Button>
      </div>
      {start.error && (
        <p role="alert" className="whitespace-pre-wrap text-bad wrap-anywhere">
          {messageOf(start.error)}
        </p>
      )}
      {trust.dialog}
    </section>
  );
}
