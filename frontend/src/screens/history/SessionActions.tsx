import { Ellipsis, Star } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/bridge";
import { refreshSessions } from "../../api/queries";
import type { SessionFacts } from "../../api/types";
import { Button, IconButton } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { FormDialog } from "../../components/FormDialog";
import { Menu } from "../../components/Menu";
import { navigate, restore } from "../../shell/memory";
import { setArchived } from "../../shell/sidebar/archive";
import { SessionFiles } from "../blame/SessionFiles";
import { ChangesButton } from "../changes/WithChanges";
import { closeChat } from "../chat/chats";
import { HandoffDialog } from "./HandoffDialog";

const formats = { md: "Markdown", html: "HTML", json: "JSON" };

export function SessionActions({ session }: { session: SessionFacts }) {
  const { id, starred } = session;
  const [asking, setAsking] = useState<"rename" | "delete" | "handoff">();
  const close = () => setAsking(undefined);
  const inTerminal = [
    { label: "Open in a terminal", run: () => void call("openInTerminal", id) },
    { label: "Copy the resume command", run: () => void call("resumeCommand", id).then((text) => call("copy", text)) },
  ];
  const archiving = {
    label: session.archived ? "Unarchive" : "Archive",
    run: () => void setArchived(session, !session.archived),
  };
  const groups = [
    ...(session.inTerminal ? [inTerminal] : []),
    Object.entries(formats).map(([format, name]) => ({
      label: `Export as ${name}…`,
      run: () => void call("exportSession", { id, format }),
    })),
    [
      { label: "Rename…", run: () => setAsking("rename") },
      ...(session.scripted ? [] : [archiving]),
      { label: "Delete…", run: () => setAsking("delete") },
    ],
  ];
  return (
    <div className="flex items-center gap-1.5">
      <SessionFiles session={session} />
      <ChangesButton sessionId={id} />
      <IconButton
        label={starred ? "Remove the star" : "Star"}
        onClick={() => void call("starSession", { id, starred: !starred }).then(refreshSessions)}
      >
        <Star className={starred ? "fill-current text-warn" : ""} />
      </IconButton>
      <Menu groups={groups}>
        <Button look="quiet" aria-label="More" className="w-7 px-0!">
          <Ellipsis />
        </Button>
      </Menu>
      <Button onClick={() => setAsking("handoff")}>Hand over</Button>
      {(session.resumable || !session.nativeId) && (
        <Button look="primary" onClick={() => navigate({ screen: "chat", sessionId: id })}>
          Continue
        </Button>
      )}
      {asking === "rename" && <RenameDialog session={session} onClose={close} />}
      {asking === "delete" && <DeleteDialog session={session} onClose={close} />}
      {asking === "handoff" && <HandoffDialog session={session} onClose={close} />}
    </div>
  );
}

interface DialogProps {
  session: SessionFacts;
  onClose: () => void;
}

function RenameDialog({ session, onClose }: DialogProps) {
  const [title, setTitle] = useState(session.title);
  return (
    <FormDialog
      title="Rename the session"
      description="An empty title brings back the agent’s."
      submit="Rename"
      onDismiss={onClose}
      onSubmit={() => void call("renameSession", { id: session.id, title }).then(refreshSessions).then(onClose)}
    >
      <input aria-label="Title" className="field" value={title} onChange={(event) => setTitle(event.target.value)} />
    </FormDialog>
  );
}

function DeleteDialog({ session: { id, title, status }, onClose }: DialogProps) {
  const isRunning = status === "running";
  const [deleting, setDeleting] = useState(false);
  const remove = async () => {
    setDeleting(true);
    await call("deleteSession", id).finally(onClose);
    restore({ [`draft.${id}`]: undefined, [`images.${id}`]: undefined });
    closeChat(id);
    navigate({ screen: "history" });
    refreshSessions();
  };
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="danger" disabled={deleting || isRunning} onClick={() => void remove()}>
        Delete for good
      </Button>
    </>
  );
  return (
    <Dialog
      title={`Delete “${title || "Untitled"}”?`}
      description="Paddock erases its copy, with its usage, and never imports it again. The agent’s own transcript stays."
      onDismiss={onClose}
      actions={actions}
    >
      {isRunning && <p className="text-warn">This session is running. Stop it first, and then delete it.</p>}
    </Dialog>
  );
}
