import { useQuery } from "@tanstack/react-query";
import { Bot } from "lucide-react";
import { useState } from "react";
import { call, messageOf } from "../../api/bridge";
import { useAgents } from "../../api/queries";
import type { Session } from "../../api/types";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Picker } from "../../components/Picker";
import { MachineContext } from "../../shell/machine";
import { navigate } from "../../shell/memory";
import { useStartup } from "../../shell/startup";
import { FolderPicker } from "../chat/FolderPicker";
import { Readiness } from "../chat/Readiness";
import type { Location } from "../chat/useFolders";
import { useTrust } from "../chat/useTrust";
import { MachineBar } from "../machines/MachineBar";

/** The runtimes and saved agents that can be given a conversation. */
function useRecipients() {
  const { runtimes } = useStartup();
  return [
    ...runtimes
      .filter(({ needsConfig }) => !needsConfig)
      .map((runtime) => ({ value: runtime.id, label: runtime.name, runtime, agent: undefined })),
    ...(useAgents().data ?? []).map(({ definition: { name = "" }, runtime }) => ({
      value: `saved ${name}`,
      label: name,
      runtime,
      agent: name,
    })),
  ].filter(({ runtime }) => runtime.capabilities.historySeed);
}

export function HandoffDialog({ session, onClose }: { session: Session; onClose: () => void }) {
  const startup = useStartup();
  const recipients = useRecipients();
  const trust = useTrust();
  const { data, error } = useQuery({
    queryKey: ["digest", session.id],
    queryFn: () => call("digest", session.id),
    staleTime: Infinity,
    gcTime: 0,
  });
  const [edits, setEdits] = useState<{
    recipient?: string;
    location?: Location;
    digest?: string;
    instruction?: string;
  }>({});
  const [sending, setSending] = useState(false);
  const edit = (change: typeof edits) => setEdits({ ...edits, ...change });
  const { digest = "", instruction = "" } = { ...data, ...edits };
  const chosen = recipients.find(({ value }) => value === edits.recipient);
  const recipient = chosen ?? recipients.find(({ value }) => value !== session.runtime);
  if (!recipient) throw new Error("There is no other agent to hand this session to.");

  const location = edits.location ?? { dir: data?.farDir ?? data?.dir ?? "", machine: data?.machine };
  const { dir, machine } = location.machine && !recipient.runtime.capabilities.workspace ? { dir: "" } : location;

  const send = async () => {
    const settings = { runtime: recipient.runtime.id, agent: recipient.agent, dir, machine };
    const settled = recipient.runtime.capabilities.workspace ? await trust.settle(settings) : dir || startup.home;
    if (!settled) return;
    const text = `${digest}\n\n${instruction}`.trim();
    const sessionId = await call("handOver", { from: session.id, settings: { ...settings, dir: settled }, text });
    navigate({ screen: "chat", sessionId });
  };
  const start = () => {
    setSending(true);
    void send().finally(() => setSending(false));
  };
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button
        look="primary"
        disabled={!data || sending || (recipient.runtime.capabilities.workspace && !dir)}
        onClick={start}
      >
        Send to {recipient.label}
      </Button>
    </>
  );
  return (
    <Dialog
      wide
      title="Hand over to another agent"
      description={error ? messageOf(error) : "A new session starts with this text, and nothing else. You can edit it."}
      onDismiss={onClose}
      actions={actions}
    >
      <textarea
        aria-label="Digest"
        spellCheck={false}
        className="field h-72 min-h-24 resize-none py-1.5 font-mono text-xs"
        value={digest}
        onChange={(event) => edit({ digest: event.target.value })}
      />
      <input
        aria-label="Instruction"
        className="field shrink-0"
        value={instruction}
        onChange={(event) => edit({ instruction: event.target.value })}
      />
      <div className="flex">
        <Picker
          label="Agent"
          icon={Bot}
          value={recipient.value}
          choices={recipients}
          onChange={(recipient) => edit({ recipient })}
        />
        {recipient.runtime.capabilities.workspace && (
          <FolderPicker location={{ dir, machine }} onChange={(location) => edit({ location })} />
        )}
      </div>
      {data?.goneDir && !dir && (
        <p className="text-xs text-warn wrap-anywhere">
          The session’s folder, {data.goneDir}, is gone. Choose a folder to continue in.
        </p>
      )}
      <MachineContext value={machine ?? ""}>
        <MachineBar />
        <Readiness runtime={recipient.runtime} agent={recipient.agent} />
      </MachineContext>
      {trust.dialog}
    </Dialog>
  );
}
