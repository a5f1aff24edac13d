import { Bot, Plus } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/bridge";
import { refreshSaved, useAgents } from "../../api/queries";
import type { Definition, Review, SavedAgent } from "../../api/types";
import { Button } from "../../components/Button";
import { Menu } from "../../components/Menu";
import { NamedRow, RemoveButton, Rows } from "../../components/Rows";
import { Screen } from "../../components/Screen";
import { Empty } from "../../components/states";
import { formatCount } from "../../format";
import { useStartup } from "../../shell/startup";
import { modes } from "../chat/modes";
import { useStartChat } from "../chat/useTarget";
import { AgentForm } from "./AgentForm";

export function AgentsScreen() {
  const { runtimes, templates } = useStartup();
  const agents = useAgents();
  const [editing, setEditing] = useState<{ initial: Definition; saved: boolean; review: Review }>();
  if (editing) return <AgentForm {...editing} onClose={() => setEditing(undefined)} />;

  const edit = async (initial: Definition, { saved }: { saved: boolean }) =>
    setEditing({ initial, saved, review: await call("reviewAgent", initial) });
  const start = (initial: Definition | null) => {
    if (initial) void edit(initial, { saved: false });
  };
  const startingPoints = [
    runtimes.map(({ id, name }) => ({ label: name, run: () => start({ runtime_id: id }) })),
    templates.map((template) => ({ label: template.name ?? "", run: () => start(template) })),
  ];
  const aside = (
    <>
      <Button onClick={() => void call("importAgent", null).then(start)}>Import…</Button>
      <Menu groups={startingPoints}>
        <Button look="primary">
          <Plus /> New agent
        </Button>
      </Menu>
    </>
  );
  const empty = (
    <Empty icon={Bot} title="No saved agents yet">
      Save an agent with its settings under a name, such as a local model or a reviewer. It then shows in Chat, and
      works as “paddock run NAME”.
    </Empty>
  );
  return (
    <Screen title="Agents" aside={aside}>
      <Rows query={agents} empty={empty}>
        {(agent) => (
          <Row key={agent.definition.name} agent={agent} onEdit={() => void edit(agent.definition, { saved: true })} />
        )}
      </Rows>
    </Screen>
  );
}

function Row({ agent: { definition, runtime, summary }, onEdit }: { agent: SavedAgent; onEdit: () => void }) {
  const startChat = useStartChat();
  const { name = "", permission_mode: mode, allowed_tools: allowed = [] } = definition;
  const modeLabel = mode && modes.find(({ value }) => value === mode)?.label;
  const rules = allowed.length > 0 ? formatCount(allowed.length, "rule") : undefined;
  return (
    <NamedRow name={name} facts={[runtime.name, ...summary, modeLabel, rules]}>
      <Button look="quiet" onClick={() => startChat(runtime.id, name)}>
        Chat
      </Button>
      <Button look="quiet" onClick={onEdit}>
        Edit
      </Button>
      <Button look="quiet" onClick={() => void call("exportAgent", name)}>
        Export…
      </Button>
      <RemoveButton
        name={name}
        kind="agent"
        consequence="Its chats stay in History, and its keys stay."
        ifUsed="To continue one of these, use “Hand over” in History, or save an agent of this name again."
        remove={() => call("removeAgent", name).then(refreshSaved)}
      />
    </NamedRow>
  );
}
