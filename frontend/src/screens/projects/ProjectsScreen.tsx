import { FolderGit2, Plus } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/bridge";
import { refreshSaved, useProjects } from "../../api/queries";
import type { Project } from "../../api/types";
import { Button } from "../../components/Button";
import { NamedRow, RemoveButton, Rows } from "../../components/Rows";
import { Screen } from "../../components/Screen";
import { Empty } from "../../components/states";
import { useShortPath } from "../../shell/startup";
import { ProjectForm } from "./ProjectForm";

export function ProjectsScreen() {
  const projects = useProjects();
  const shortPath = useShortPath();
  const [editing, setEditing] = useState<{ initial: Project; saved: boolean }>();
  if (editing) return <ProjectForm {...editing} onClose={() => setEditing(undefined)} />;

  const start = (initial: Project | null) => setEditing(initial ? { initial, saved: false } : undefined);
  const aside = (
    <>
      <Button onClick={() => void call("importProject", null).then(start)}>Import…</Button>
      <Button look="primary" onClick={() => start({ name: "", folder: "", trusted: true })}>
        <Plus /> New project
      </Button>
    </>
  );
  const empty = (
    <Empty icon={FolderGit2} title="No projects yet">
      A project is a folder, your trust in it, and the variables that every run in it gets.
    </Empty>
  );
  return (
    <Screen title="Projects" aside={aside}>
      <Rows query={projects} empty={empty}>
        {(project) => (
          <NamedRow
            key={project.name}
            name={project.name}
            facts={[shortPath(project.folder), project.trusted ? "trusted" : "not trusted"]}
          >
            <Button look="quiet" onClick={() => setEditing({ initial: project, saved: true })}>
              Edit
            </Button>
            <Button look="quiet" onClick={() => void call("exportProject", project.name)}>
              Export…
            </Button>
            <RemoveButton
              name={project.name}
              kind="project"
              ifUsed="Their runs will no longer get its variables, its keys or its trust."
              consequence="Its variables and its trust are removed. The folder and its sessions stay."
              remove={() => call("removeProject", project.name).then(refreshSaved)}
            />
          </NamedRow>
        )}
      </Rows>
    </Screen>
  );
}
