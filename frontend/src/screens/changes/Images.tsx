import { useState } from "react";
import type { FileDiff, FileSide } from "../../api/types";
import { formatBytes } from "../../format";

/** An image before and after. */
export function Images({ diff }: { diff: FileDiff }) {
  return (
    <div className="flex justify-center gap-4 p-4">
      {diff.old.image && <Picture name="Before" side={diff.old} look="border-bad" />}
      {diff.new.image && <Picture name="After" side={diff.new} look="border-good" />}
    </div>
  );
}

function Picture({ name, side, look }: { name: string; side: FileSide; look: string }) {
  const [size, setSize] = useState("");
  return (
    <figure className="flex min-w-0 flex-1 flex-col items-center justify-end gap-2">
      <img
        src={side.image}
        alt={name}
        className={`checkered max-h-80 min-h-6 max-w-full min-w-6 border object-contain ${look}`}
        onLoad={({ currentTarget: image }) => setSize(`${image.naturalWidth} × ${image.naturalHeight}`)}
      />
      <figcaption className="text-xs text-muted">
        {[name, size, formatBytes(side.size)].filter(Boolean).join(" · ")}
      </figcaption>
    </figure>
  );
}
