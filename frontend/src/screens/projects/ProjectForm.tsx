import { useState } from "react";
import { call } from "../../api/bridge";
import { useAccounts } from "../../api/queries";
import type { Project } from "../../api/types";
import { Button } from "../../components/Button";
import { Field, NameField } from "../../components/Field";
import { KeyLines } from "../../components/Lines";
import { SaveForm } from "../../components/SaveForm";
import { Screen } from "../../components/Screen";
import { Select } from "../../components/Select";
import { VariableLines } from "../../components/VariableLines";

export function ProjectForm({ initial, saved, onClose }: { initial: Project; saved: boolean; onClose: () => void }) {
  const [project, setProject] = useState(initial);
  const change = (changes: Partial<Project>) => setProject((project) => ({ ...project, ...changes }));
  // Saving other changes, or a file as it came, decides nothing about trust.
  const keepTrust = project.folder === initial.folder && project.trusted === initial.trusted;
  const savedNames = useAccounts().data?.map(({ name }) => name) ?? [];
  const accountNames = [...new Set(initial.account ? [...savedNames, initial.account] : savedNames)];
  const browse = async () => change({ folder: (await call("chooseFolder", project.folder)) || project.folder });
  return (
    <Screen title={saved ? project.name : "New project"}>
      <SaveForm
        value={project}
        fields={["name", "folder", "account", "env_vars"]}
        save={(options) => call("saveProject", { project, replace: saved, keepTrust, ...options })}
        onClose={onClose}
      >
        {(errorOf) => (
          <>
            <NameField
              value={project.name}
              saved={saved}
              error={errorOf("name")}
              onChange={(name) => change({ name })}
            />
            <Field name="folder" error={errorOf("folder")}>
              <span className="flex items-center gap-2">
                <input
                  className="field"
                  spellCheck={false}
                  value={project.folder}
                  onChange={({ target }) => change({ folder: target.value })}
                />
                <Button onClick={() => void browse()}>Browse…</Button>
              </span>
            </Field>
            <Field name="trusted" hint="Its own hooks, MCP servers and settings may run commands as you.">
              <input
                type="checkbox"
                className="mt-2.5 accent-accent"
                checked={project.trusted}
                onChange={({ target }) => change({ trusted: target.checked })}
              />
            </Field>
            {accountNames.length > 0 && (
              <Field
                name="account"
                hint="New sessions use it, with each agent that has an account of this name."
                error={errorOf("account")}
              >
                <Select value={project.account ?? ""} onChange={(account) => change({ account })}>
                  <option value="">Default</option>
                  {accountNames.map((name) => (
                    <option key={name}>{name}</option>
                  ))}
                </Select>
              </Field>
            )}
            <Field
              name="env_vars"
              hint="For every run in the folder, also in a project inside it. Nothing is expanded. A name without “=” is unset."
              error={errorOf("env_vars")}
            >
              <VariableLines initial={initial.env_vars ?? {}} onChange={(env_vars) => change({ env_vars })} />
            </Field>
            <Field name="keys" hint="The secrets that those runs get, by name.">
              <KeyLines initial={initial.keys} onChange={(keys) => change({ keys })} />
            </Field>
            <Field
              name="setup"
              hint="A shell command that makes each new worktree ready, such as npm ci. It needs trust."
            >
              <input
                className="field font-mono"
                spellCheck={false}
                value={project.setup ?? ""}
                onChange={({ target }) => change({ setup: target.value })}
              />
            </Field>
            <Field name="check" hint="A shell command that judges each entry of a comparison, such as npm test.">
              <input
                className="field font-mono"
                spellCheck={false}
                value={project.check ?? ""}
                onChange={({ target }) => change({ check: target.value })}
              />
            </Field>
          </>
        )}
      </SaveForm>
    </Screen>
  );
}
