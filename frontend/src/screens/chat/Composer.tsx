import { ArrowUp, ImagePlus, Square, X } from "lucide-react";
import { useEffect, useRef, useState, type KeyboardEvent } from "react";
import TextareaAutosize from "react-textarea-autosize";
import { call } from "../../api/bridge";
import type { ChatSettings, ImageFile, RuntimeInfo } from "../../api/types";
import { IconButton } from "../../components/Button";
import { useStartup } from "../../shell/startup";
import { dataUrl } from "../../thread/convert";
import { recoverDraft, sendDraft, setImages, setText, useDraft } from "./draft";
import { imageTypes } from "./images";
import { Pickers } from "./Pickers";
import { continueIn, setSettings } from "./settings";
import { useAttach } from "./useAttach";
import { useTrust } from "./useTrust";

interface Props {
  sessionId?: string;
  runtime: RuntimeInfo;
  settings: ChatSettings;
  running: boolean;
}

export function Composer({ sessionId, runtime, settings, running }: Props) {
  const key = sessionId ?? "new";
  const { text, images } = useDraft(key);
  const { attach, onPaste } = useAttach(key, runtime);
  const { home } = useStartup();
  const trust = useTrust();
  const [sending, setSending] = useState(false);
  const filePicker = useRef<HTMLInputElement>(null);
  const lacksFolder = runtime.capabilities.workspace && !settings.dir;
  const ready = !sending && !lacksFolder && (text.trim() !== "" || images.length > 0);
  useEffect(() => recoverDraft(key), [key]);

  async function send() {
    setSending(true);
    try {
      if (!runtime.capabilities.workspace || (await trust.settle(settings))) await deliver();
    } finally {
      setSending(false);
    }
  }

  async function deliver() {
    const used = { ...settings, dir: settings.dir || home };
    const id = await sendDraft(key, (input) => call("send", { sessionId, settings: used, ...input }));
    if (id && id !== sessionId) continueIn(id, key, used);
  }

  async function changeFolder(typed: string) {
    const dir = await trust.settle({ ...settings, dir: typed }, { askAgain: true });
    if (dir) setSettings(key, { ...settings, dir });
  }

  function onKeyDown(event: KeyboardEvent) {
    // WebKit ends a composition before the Enter that confirms it, which only keyCode 229 tells.
    // eslint-disable-next-line @typescript-eslint/no-deprecated
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    if (ready) void send();
  }

  return (
    <div className="shrink-0 rounded-xl border border-line-strong bg-raised shadow-soft has-[textarea:focus]:border-muted">
      <Thumbnails images={images} onChange={(images) => setImages(key, images)} />
      <TextareaAutosize
        autoFocus
        ref={caretToEnd}
        aria-label="Message"
        placeholder={placeholder(runtime, running)}
        maxRows={10}
        className="block w-full resize-none px-3.5 pt-3 pb-1 text-base outline-none"
        value={text}
        onChange={(event) => setText(key, event.target.value)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      <div className="flex items-end gap-1 p-1.5">
        <div className="flex min-w-0 flex-1 flex-wrap">
          <Pickers
            runtime={runtime}
            settings={settings}
            started={!!sessionId}
            onChange={(settings) => setSettings(key, settings)}
            onFolder={(dir) => void changeFolder(dir)}
          />
        </div>
        {(running || sending) && (
          <IconButton label="Stop" look="plain" onClick={() => void call("stop", sessionId ?? "")}>
            <Square className="size-3! fill-current" />
          </IconButton>
        )}
        {runtime.capabilities.images && (
          <IconButton label="Attach images" onClick={() => filePicker.current?.click()}>
            <ImagePlus />
          </IconButton>
        )}
        <IconButton label="Send" look="primary" disabled={!ready} onClick={() => void send()}>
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
        }}
      />
      {trust.dialog}
    </div>
  );
}

// Chromium would put it before a draft that was kept.
function caretToEnd(box: HTMLTextAreaElement | null) {
  box?.setSelectionRange(box.value.length, box.value.length);
}

function placeholder({ name, capabilities }: RuntimeInfo, running: boolean) {
  if (running) return capabilities.midRunInput ? "Add to this turn…" : "Queue the next message…";
  return capabilities.modelSelection ? `Message ${name}…` : "Type a command…";
}

function Thumbnails({ images, onChange }: { images: ImageFile[]; onChange: (images: ImageFile[]) => void }) {
  if (images.length === 0) return null;
  return (
    <ul className="flex gap-2 overflow-x-auto px-3 pt-3">
      {images.map((image, index) => (
        <li key={index} className="relative shrink-0">
          <img src={dataUrl(image)} alt={`Image ${index + 1}`} className="size-14 rounded-lg border object-cover" />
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
