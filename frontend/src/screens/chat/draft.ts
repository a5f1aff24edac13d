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

/** Empties the draft, and returns what it held. */
export function takeDraft(key: string): UserInput {
  const { [`draft.${key}` as const]: text = "", [`images.${key}` as const]: images } = useMemory.getState();
  setText(key, "");
  setImages(key, []);
  return { text, images };
}

/** Puts input in front of whatever the draft holds by now. */
export function addToDraft(key: string, { text, images = [] }: UserInput) {
  const memory = useMemory.getState();
  const present = memory[`images.${key}`] ?? [];
  setText(key, [text, memory[`draft.${key}`]].filter(Boolean).join("\n\n"));
  setImages(key, [...present, ...images.filter((image) => !present.some(({ data }) => data === image.data))]);
}
