import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { call } from "../../api/bridge";
import { Screen } from "../../components/Screen";
import { Unready } from "../../components/states";
import { useStartup } from "../../shell/startup";
import { Grants } from "../chat/Grants";
import { Backups } from "./Backups";
import { Repairs } from "./Repairs";
import { SettingField } from "./SettingField";
import { TrustedFolders } from "./TrustedFolders";

export function SettingsScreen() {
  const { runtimes, version } = useStartup();
  const settings = useQuery({ queryKey: ["saved", "settings"], queryFn: () => call("settings", null), gcTime: 0 });
  // A field keeps its text, so each is made anew once a restore may have set it.
  const [restores, setRestores] = useState(0);
  const fieldsOf = (prefix: string) =>
    (settings.data ?? [])
      .filter(({ name }) => name.slice(0, name.indexOf(".") + 1) === prefix)
      .map((setting) => <SettingField key={`${restores} ${setting.name}`} {...setting} />);
  return (
    <Screen title="Settings" aside={<span className="text-xs text-muted">Paddock {version}</span>}>
      {!settings.isSuccess && <Unready query={settings} failure="The settings can’t be read" />}
      {settings.isSuccess && (
        <div className="mx-auto w-full max-w-page space-y-8 p-6">
          <Section title="Every run">{fieldsOf("")}</Section>
          <Section title="Permission rules">
            <Grants />
          </Section>
          <Section title="Trusted folders">
            <p className="text-muted">
              A trusted folder’s own hooks, MCP servers and settings may run commands as you. Trust covers its
              subfolders and its repository’s worktrees, but never another repository inside it. Your home folder and
              the root cover only themselves.
            </p>
            <TrustedFolders />
          </Section>
          <Section title="Backup and repair">
            <Backups onRestored={() => void settings.refetch().then(() => setRestores((count) => count + 1))} />
            <Repairs />
          </Section>
          {runtimes
            .map(({ id, name }) => ({ name, fields: fieldsOf(`${id}.`) }))
            .filter(({ fields }) => fields.length > 0)
            .map(({ name, fields }) => (
              <Section key={name} title={name}>
                {fields}
              </Section>
            ))}
        </div>
      )}
    </Screen>
  );
}

function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section aria-label={title} className="space-y-3">
      <h2 className="border-b pb-2 text-base font-semibold">{title}</h2>
      {children}
    </section>
  );
}
