import { Pencil, Trash2 } from "lucide-react";
import { useEffect, useRef, type KeyboardEvent } from "react";
import Textarea from "react-textarea-autosize";
import { Button, IconButton } from "../../components/Button";
import { visible } from "../../format";
import { changeComment, hasText, removeComments, takeFocus, type DraftComment } from "./comments";

interface Props {
  sessionId: string;
  comment: DraftComment;
  /** It is shown away from its lines, and so names its file and quotes them. */
  apart?: boolean;
}

export function CommentBox({ sessionId, comment, apart }: Props) {
  const { id, open, text, side, line, quote } = comment;
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (!open || !takeFocus(id)) return;
    box.current?.focus();
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length);
  }, [id, open]);

  const remove = () => removeComments(sessionId, [id]);
  function close() {
    box.current?.closest<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
    if (hasText(comment)) changeComment(sessionId, id, { open: false });
    else remove();
  }
  function onKeyDown(event: KeyboardEvent) {
    const isDone = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
    if (!isDone || event.nativeEvent.isComposing) return;
    event.preventDefault();
    close();
  }

  const lines = quote.length > 1 ? `lines ${line}–${line + quote.length - 1}` : `line ${line}`;
  const place = side === "old" ? `removed ${lines}` : lines;
  return (
    <div className="max-w-2xl rounded-lg border border-line-strong bg-raised shadow-soft">
      <div className="flex h-8 items-center pr-1 pl-3 text-xs text-muted">
        <span className="flex-1 truncate">{apart ? `${visible(comment.path)}, ${place}` : `Comment on ${place}`}</span>
        {!open && (
          <IconButton label="Edit the comment" onClick={() => changeComment(sessionId, id, { open: true })}>
            <Pencil />
          </IconButton>
        )}
        <IconButton label="Delete the comment" onClick={remove}>
          <Trash2 />
        </IconButton>
      </div>
      {apart && (
        <pre className="code mb-2 border-y bg-panel">{visible(quote.slice(0, 6).join("\n").slice(0, 600))}</pre>
      )}
      {open ? (
        <div className="flex items-end gap-2 px-2 pb-2">
          <Textarea
            ref={box}
            aria-label="Comment"
            placeholder="What should the agent change?"
            className="field resize-none py-1.25"
            maxRows={12}
            value={text}
            onChange={({ target }) => changeComment(sessionId, id, { text: target.value })}
            onKeyDown={onKeyDown}
          />
          <Button className="h-8!" onClick={close}>
            Done
          </Button>
        </div>
      ) : (
        <p className="px-3 pb-2.5 whitespace-pre-wrap wrap-anywhere">{text}</p>
      )}
    </div>
  );
}
