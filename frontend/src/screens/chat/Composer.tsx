import { ArrowUp, GitBranch, ImagePlus, Pencil, Rewind, Square, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { call, messageOf } from "../../api/bridge";
import type { ChatSettings, ImageFile, NewWorktree, RuntimeInfo, UserInput } from "../../api/types";
import { IconButton } from "../../components/Button";
import { RefocusContext } from "../../components/Menu";
import { useStartup } from "../../shell/startup";
import { dataUrl } from "../../thread/convert";
import { branchDraftKey, endBranch, useBranch, type Branch } from "./branch";
import { isBlank, recoverDraft, sendDraft, setImages, textOf, useImages, useIsBlank } from "./draft";
import { focusMessageBox, showEnd } from "./focus";
import { imageTypes } from "./images";
import { MessageBox } from "./MessageBox";
import { Pickers } from "./Pickers";
import { configureChat, continueIn, movedTo, setNewChatSettings } from "./settings";
import { useAttach } from "./useAttach";
import { useChatKeys } from "./useChatKeys";
import type { Location } from "./useFolders";
import { useTrust } from "./useTrust";

interface Props {
  sessionId?: string;
  runtime: RuntimeInfo;
  settings: ChatSettings;
  running?: boolean;
  /** A request needs the room. */
  compact?: boolean;
  /** A new chat is to get one. */
  worktree?: NewWorktree;
}

export function Composer({ sessionId = "", runtime, settings, running = false, compact = false, worktree }: Props) {
  const branch = useBranch(sessionId);
  const key = branch ? branchDraftKey(sessionId) : sessionId || "new";
  const images = useImages(key);
  const blank = useIsBlank(key);
  const { attach, onPaste } = useAttach(key, runtime);
  const { home } = useStartup();
  const trust = useTrust();
  const [sending, setSending] = useState(false);
  /** Why a command was not sent. */
  const [refusal, setRefusal] = useState("");
  const filePicker = useRef<HTMLInputElement>(null);
  const lacksFolder = runtime.capabilities.workspace && !settings.dir;
  const canSend = !sending && !lacksFolder;
  const canStop = running || sending;
  useEffect(() => recoverDraft(key), [key]);
  useChatKeys(() => {
    if (branch) endBranch(sessionId);
    else if (canStop) stop();
  });

  function stop() {
    void call("stop", sessionId);
    focusMessageBox();
  }

  async function send() {
    if (!canSend || isBlank(key)) return;
    setSending(true);
    setRefusal("");
    try {
      const id = await sendDraft(key, settleAndDeliver);
      if (id && branch) endBranch(sessionId);
      if (id && id !== sessionId) continueIn(id, sessionId);
    } catch (error) {
      if (!textOf(key).startsWith("/")) throw error;
      setRefusal(messageOf(error));
    } finally {
      setSending(false);
    }
  }

  async function settleAndDeliver(input: UserInput) {
    const isSettled = !runtime.capabilities.workspace || (await trust.settle(settings));
    focusMessageBox();
    if (!isSettled) return "";
    return deliver({ ...settings, dir: settings.dir || (settings.machine ? "~" : home) }, input);
  }

  function deliver(settings: ChatSettings, input: UserInput) {
    if (branch) return call("forkChat", { sessionId, runId: branch.runId, settings, ...input });
    showEnd();
    if (worktree) return call("sendInWorktree", { settings, worktree, ...input });
    return call("send", { sessionId, settings, ...input });
  }

  function configure(settings: ChatSettings) {
    if (sessionId) void configureChat(sessionId, settings);
    else setNewChatSettings(settings);
  }

  async function changeFolder(location: Location) {
    const moved = movedTo(settings, location);
    const dir = await trust.settle(moved, { askAgain: true });
    if (dir) configure({ ...moved, dir });
    focusMessageBox();
  }

  return (
    <div className="composer">
      {branch && <BranchBar branch={branch} onCancel={() => endBranch(sessionId)} />}
      <Thumbnails images={images} small={compact} onChange={(images) => setImages(key, images)} />
      <MessageBox
        key={key}
        sessionId={sessionId || undefined}
        draftKey={key}
        runtime={runtime}
        settings={settings}
        placeholder={sending && worktree ? "Setting up the worktree…" : placeholder(runtime, running && !branch)}
        maxRows={compact ? 2 : 10}
        onSend={() => void send()}
        onEdit={() => setRefusal("")}
        onPaste={onPaste}
      />
      {refusal && (
        <p role="alert" className="px-3.5 text-xs text-bad wrap-anywhere">
          {refusal}
        </p>
      )}
      <div className="flex items-end gap-1 p-1.5">
        <div className="flex min-w-0 flex-1 flex-wrap">
          <RefocusContext value={focusMessageBox}>
            <Pickers
              sessionId={sessionId}
              runtime={runtime}
              settings={settings}
              onChange={configure}
              onFolder={(location) => void changeFolder(location)}
            />
          </RefocusContext>
        </div>
        {runtime.capabilities.images && (
          <IconButton label="Attach images" onClick={() => filePicker.current?.click()}>
            <ImagePlus />
          </IconButton>
        )}
        {canStop && (
          <IconButton label="Stop" keys="Esc" look="plain" onClick={stop}>
            <Square className="size-2.5! fill-current" />
          </IconButton>
        )}
        <IconButton label="Send" keys="Enter" look="primary" disabled={!canSend || blank} onClick={() => void send()}>
          <ArrowUp />
        </IconButton>
      </div>
      <input
        ref={filePicker}
        type="file"
        hidden
        multiple
        accept={imageTypes.join()}
        onChange={(event) => {
          attach(event.target.files ?? []);
          event.target.value = "";
          focusMessageBox();
        }}
      />
      {trust.dialog}
    </div>
  );
}

function placeholder({ name, capabilities }: RuntimeInfo, running: boolean) {
  if (running) return capabilities.midRunInput ? "Add to this turn…" : "Queue the next message…";
  if (!capabilities.modelSelection) return "Type a command…";
  const hints = [capabilities.commands && "/ for commands", capabilities.fileMentions && "@ for files"].filter(Boolean);
  return hints.length > 0 ? `Message ${name}, ${hints.join(", ")}` : `Message ${name}…`;
}

const filesStay = "This starts a new session from that point. Changed files stay as they are.";

const branchLooks = {
  edit: { icon: Pencil, name: "Editing", hint: filesStay },
  fork: { icon: GitBranch, name: "Forking", hint: filesStay },
  rewind: {
    icon: Rewind,
    name: "Rewound",
    hint: "The files are taken back. This starts a new session from that point.",
  },
};

function BranchBar({ branch, onCancel }: { branch: Branch; onCancel: () => void }) {
  const { icon: Icon, name, hint } = branchLooks[branch.kind];
  return (
    <div role="status" className="flex items-center gap-2 rounded-t-xl border-b bg-panel py-0.5 pr-1.5 pl-3.5 text-xs">
      <Icon className="text-accent" />
      <span className="font-medium">{name}</span>
      <span className="flex-1 truncate text-muted">{hint}</span>
      <IconButton label="Cancel" keys="Esc" onClick={onCancel}>
        <X />
      </IconButton>
    </div>
  );
}

interface ThumbnailsProps {
  images: ImageFile[];
  small: boolean;
  onChange: (images: ImageFile[]) => void;
}

function Thumbnails({ images, small, onChange }: ThumbnailsProps) {
  if (images.length === 0) return null;
  const size = small ? "size-7" : "size-14";
  return (
    <ul className="flex gap-2 overflow-x-auto px-3 pt-3">
      {images.map((image, index) => (
        <li key={index} className="relative shrink-0">
          <img src={dataUrl(image)} alt={`Image ${index + 1}`} className={`${size} rounded-lg border object-cover`} />
          <IconButton
            label="Remove the image"
            look="plain"
            className="absolute -top-1.5 -right-1.5 size-5! rounded-full!"
            onClick={() => onChange(images.filter((other) => other !== image))}
          >
            <X className="size-3!" />
          </IconButton>
        </li>
      ))}
    </ul>
  );
}
