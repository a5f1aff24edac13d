import type { DroppedFile, ImageFile } from "../../api/types";

const maxBytes = 20 * 2 ** 20;

// How each kind of file starts, in base64.
const signatures = { iVBORw0KGg: "image/png", "/9j/": "image/jpeg", R0lGOD: "image/gif", UklGR: "image/webp" };

export const imageTypes = Object.values(signatures);

/** Judges a file by its content, and throws if it can't be sent. */
export function toImage({ name, size, data = "" }: DroppedFile): ImageFile {
  if (size > maxBytes) throw new Error(`“${name}” is larger than the limit of 20 MiB.`);
  const mediaType = Object.entries(signatures).find(([start]) => data.startsWith(start))?.[1];
  if (!mediaType) throw new Error(`“${name}” is not a PNG, JPEG, GIF or WebP image.`);
  return { mediaType, data };
}

export function readFile(file: File): Promise<DroppedFile> {
  const { name, size } = file;
  if (size > maxBytes) return Promise.resolve({ name, size });
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name, size, data: (reader.result as string).split(",")[1] });
    reader.onerror = () => reject(new Error(`“${name}” can’t be read.`));
    reader.readAsDataURL(file);
  });
}

/** WebKitGTK leaves images out of a paste event, and gives them this way. */
export async function clipboardImages() {
  const files: File[] = [];
  for (const item of await navigator.clipboard.read()) {
    const type = item.types.find((type) => imageTypes.includes(type));
    if (type) files.push(new File([await item.getType(type)], "The pasted image"));
  }
  return files;
}
