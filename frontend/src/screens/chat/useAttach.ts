import { useEffect, useEffectEvent, type ClipboardEvent } from "react";
import { listen } from "../../api/bridge";
import type { DroppedFile, RuntimeInfo } from "../../api/types";
import { addToDraft } from "./draft";
import { clipboardImages, readFile, toImage } from "./images";

/** Adds picked, pasted and dropped images to a draft. Each file that is refused gives a toast. */
export function useAttach(key: string, runtime: RuntimeInfo) {
  const add = async (reading: Promise<DroppedFile>) => {
    if (!runtime.capabilities.images) throw new Error(`${runtime.name} does not take images.`);
    addToDraft(key, { text: "", images: [toImage(await reading)] });
  };
  const attach = (files: Iterable<File>) => {
    for (const file of files) void add(readFile(file));
  };
  const onPaste = (event: ClipboardEvent) => {
    const { files, types } = event.clipboardData;
    if (types.includes("text/plain")) return;
    if (files.length > 0) attach(files);
    else void clipboardImages().then(attach, () => undefined); // There may be nothing to paste.
  };

  const onDrop = useEffectEvent((event: DragEvent) => attach(event.dataTransfer?.files ?? []));
  const onNativeDrop = useEffectEvent((files: DroppedFile[]) => {
    for (const file of files) void add(Promise.resolve(file));
  });
  useEffect(() => {
    const stop = listen("dropped", onNativeDrop);
    window.addEventListener("drop", onDrop);
    return () => {
      stop();
      window.removeEventListener("drop", onDrop);
    };
  }, []);

  return { attach, onPaste };
}
