import { CopyButton } from "./CopyButton";

/** A fix is a command, or a sentence with its command in backticks. */
export function Fix({ text }: { text: string }) {
  const isSentence = text.endsWith(".");
  // Prose and code take turns, so the odd pieces are code.
  const pieces = isSentence ? text.split("`") : ["", text];
  return (
    <div className="flex items-start rounded-md border bg-panel text-ink">
      <p className="flex-1 px-2.5 py-1 wrap-anywhere">
        {pieces.map((piece, index) =>
          index % 2 === 1 ? (
            <code key={index} className="font-mono text-xs">
              {piece}
            </code>
          ) : (
            piece
          ),
        )}
      </p>
      {pieces[1] && <CopyButton text={pieces[1]} label="Copy the fix" />}
    </div>
  );
}
