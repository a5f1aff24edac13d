// A chat's draft. The key is its session's id, "new", or that of a branch.

import type { ImageFile, UserInput } from "../../api/types";
import { remember, useMemory } from "../../shell/memory";

const noImages: ImageFile[] = [];

type Memory = ReturnType<typeof useMemory.getState>;

const textIn = (memory: Memory, key: string) => memory[`draft.${key}`] ?? "";

const isBlankIn = (memory: Memory, key: string) => !/\S/.test(textIn(memory, key)) && !memory[`images.${key}`];

export const useText = (key: string) => useMemory((memory) => textIn(memory, key));

export const useImages = (key: string) => useMemory((memory) => memory[`images.${key}`] ?? noImages);

export const useIsBlank = (key: string) => useMemory((memory) => isBlankIn(memory, key));

export const textOf = (key: string) => textIn(useMemory.getState(), key);

export const isBlank = (key: string) => isBlankIn(useMemory.getState(), key);

export const setText = (key: string, text: string) => remember(`draft.${key}`, text || undefined);

export const setImages = (key: string, images: ImageFile[]) =>
  remember(`images.${key}`, images.length > 0 ? images : undefined);

const beingSent = new Set<string>();

/**
 * Empties the draft into `deliver`, and returns the session's id from that. If it fails or
 * returns none, the draft comes back.
 */
export async function sendDraft(key: string, deliver: (input: UserInput) => Promise<string>) {
  const text = textOf(key);
  const images = useMemory.getState()[`images.${key}`];
  beingSent.add(key);
  remember(`sending.${key}`, { text, images });
  setText(key, "");
  setImages(key, []);
  try {
    const sessionId = await deliver({ text, images });
    if (sessionId) remember(`sending.${key}`, undefined);
    return sessionId;
  } finally {
    beingSent.delete(key);
    recoverDraft(key);
  }
}

/** Puts back a message that was not sent, also one that was being sent when the window closed. */
export function recoverDraft(key: string) {
  const unsent = useMemory.getState()[`sending.${key}`];
  if (!unsent || beingSent.has(key)) return;
  addToDraft(key, unsent);
  remember(`sending.${key}`, undefined);
}

export function moveDraft(from: string, to: string) {
  if (isBlank(from)) return;
  addToDraft(to, { text: textOf(from), images: useMemory.getState()[`images.${from}`] });
  setText(from, "");
  setImages(from, []);
}

/** Puts input in front of whatever the draft holds by now. */
export function addToDraft(key: string, { text, images = [] }: UserInput) {
  const memory = useMemory.getState();
  const present = memory[`images.${key}`] ?? [];
  setText(key, [text, memory[`draft.${key}`]].filter(Boolean).join("\n\n"));
  const added = images.filter((image) => !present.some(({ data }) => data === image.data));
  setImages(key, [...present, ...added]);
}
