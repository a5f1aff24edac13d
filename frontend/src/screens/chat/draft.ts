// A chat's draft. The key is its session's id, or "new".

import type { ImageFile, UserInput } from "../../api/types";
import { remember, useMemory } from "../../shell/memory";

const noImages: ImageFile[] = [];

export function useDraft(key: string) {
  const text = useMemory((memory) => memory[`draft.${key}`] ?? "");
  const images = useMemory((memory) => memory[`images.${key}`] ?? noImages);
  return { text, images };
}

export const setText = (key: string, text: string) => remember(`draft.${key}`, text || undefined);

export const setImages = (key: string, images: ImageFile[]) =>
  remember(`images.${key}`, images.length > 0 ? images : undefined);

const onTheirWay = new Set<string>();

/**
 * Empties the draft into `deliver`, and returns the session's id from that. If it fails or
 * returns none, the draft comes back.
 */
export async function sendDraft(key: string, deliver: (input: UserInput) => Promise<string>) {
  const { [`draft.${key}` as const]: text = "", [`images.${key}` as const]: images } = useMemory.getState();
  onTheirWay.add(key);
  remember(`sending.${key}`, { text, images });
  setText(key, "");
  setImages(key, []);
  try {
    const sessionId = await deliver({ text, images });
    if (sessionId) remember(`sending.${key}`, undefined);
    return sessionId;
  } finally {
    onTheirWay.delete(key);
    recoverDraft(key);
  }
}

/** Puts back a message that was not sent, also one that was on its way when the window closed. */
export function recoverDraft(key: string) {
  const unsent = useMemory.getState()[`sending.${key}`];
  if (!unsent || onTheirWay.has(key)) return;
  addToDraft(key, unsent);
  remember(`sending.${key}`, undefined);
}

/** Puts input in front of whatever the draft holds by now. */
export function addToDraft(key: string, { text, images = [] }: UserInput) {
  const memory = useMemory.getState();
  const present = memory[`images.${key}`] ?? [];
  setText(key, [text, memory[`draft.${key}`]].filter(Boolean).join("\n\n"));
  setImages(key, [...present, ...images.filter((image) => !present.some(({ data }) => data === image.data))]);
}
