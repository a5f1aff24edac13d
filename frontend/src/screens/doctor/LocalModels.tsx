import { useMutation, useQuery } from "@tanstack/react-query";
import { Cpu } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/bridge";
import { refreshSaved } from "../../api/queries";
import type { LocalServer } from "../../api/types";
import { Button } from "../../components/Button";
import { Select } from "../../components/Select";
import { useMachine } from "../../shell/machine";
import { useStartChat } from "../chat/useTarget";
import { closeFix } from "./fixes/open";

/** Offers the local servers that answer: to an agent, or with no runtime for a plain chat. */
export function LocalModels({ runtime = "" }: { runtime?: string }) {
  const servers = useQuery({ queryKey: ["localServers"], queryFn: () => call("localServers", null) }).data;
  const machine = useMachine();
  if (machine) return null; // They listen only on this computer.
  return servers?.map((server) => <Offer key={server.id} server={server} runtime={runtime} />);
}

function Offer({ server, runtime }: { server: LocalServer; runtime: string }) {
  const [model, setModel] = useState(server.models[0] ?? "");
  const startChat = useStartChat();
  const saving = useMutation({
    mutationFn: () => call("useLocal", { server: server.id, model, runtime }),
    onSuccess: (agent) => {
      refreshSaved();
      closeFix();
      startChat(agent.runtime_id, agent.name);
    },
  });
  return (
    <div className="flex flex-wrap items-center gap-3 rounded-lg border p-3">
      <Cpu className="size-4! text-accent" />
      <p className="min-w-48 flex-1">
        <span className="block font-medium">{server.name} is running</span>
        <span className="block text-muted">Its models need no account and cost nothing.</span>
      </p>
      <div className="flex items-center gap-2">
        <Select aria-label={`Model of ${server.name}`} className="w-48" value={model} onChange={setModel}>
          {server.models.map((id) => (
            <option key={id}>{id}</option>
          ))}
        </Select>
        <Button disabled={saving.isPending} onClick={() => void saving.mutateAsync()}>
          Use {server.name}
        </Button>
      </div>
    </div>
  );
}
