import { useEffect, useRef, useState, type ClipboardEvent, type KeyboardEvent } from "react";
import { flushSync } from "react-dom";
import type { ChatSettings, RuntimeInfo } from "../../api/types";
import { complete, triggerAt } from "./completion";
import { setText, useText } from "./draft";
import { messageBoxId } from "./focus";
import { LoadingCommands, suggestionId, Suggestions, suggestionsId } from "./Suggestions";
import { useCompletion } from "./useCompletion";
import { useRecall } from "./useRecall";

interface Props {
  sessionId?: string;
  draftKey: string;
  runtime: RuntimeInfo;
  settings: ChatSettings;
  placeholder: string;
  maxRows: number;
  onSend: () => void;
  onEdit: () => void;
  onPaste: (event: ClipboardEvent) => void;
}

const textLook = "px-3.5 pt-3 pb-1 text-base";

/** More characters than the tallest box shows. */
const measuredLength = 4000;

/** The parent has a height of its own, so that a keystroke does not lay out the chat around it. */
function giveHeightToParent(element: HTMLElement | null) {
  if (!element) return;
  const resize = () => element.parentElement?.style.setProperty("height", `${element.offsetHeight}px`);
  const observer = new ResizeObserver(resize);
  observer.observe(element);
  resize();
  return () => observer.disconnect();
}

/** The text of a draft, with completion and recall. A keystroke redraws only this. */
export function MessageBox(props: Props) {
  const { sessionId, draftKey, runtime, settings, maxRows, onSend, onEdit, ...textarea } = props;
  const box = useRef<HTMLTextAreaElement>(null);
  const text = useText(draftKey);
  /** Unset while nothing is to be completed: before the first keystroke, after Esc, and after a recall. */
  const [caret, setCaret] = useState<number>();
  const trigger = caret === undefined ? undefined : triggerAt(text, caret);
  const completion = useCompletion(runtime, settings, trigger);
  const recall = useRecall(sessionId, settings.dir);
  const hasList = !!trigger && completion.suggestions.length > 0;

  // Chromium would put the caret before a draft that was kept.
  useEffect(() => box.current?.setSelectionRange(box.current.value.length, box.current.value.length), []);

  function replaceText(next: string, position: number) {
    flushSync(() => setText(draftKey, next));
    box.current?.setSelectionRange(position, position);
    onEdit();
  }

  function choose(value: string) {
    if (!trigger) return;
    const next = complete(text, trigger, value);
    replaceText(next.text, next.caret);
    setCaret(next.caret);
  }

  /** Enter sends where there is nothing to add to what was typed. */
  async function accept(key: string) {
    const value = await completion.chosen();
    if (box.current?.value !== text) return;
    const addsNothing = value === undefined || value === trigger?.query;
    if (key === "Enter" && addsNothing) send();
    else if (value !== undefined) choose(value);
  }

  function send() {
    setCaret(undefined);
    onSend();
  }

  async function recallPrompt(direction: "older" | "newer") {
    const prompt = await recall.step(direction, text);
    if (box.current?.value !== text) return;
    setCaret(undefined);
    replaceText(prompt, prompt.length);
  }

  /** Returns what a key does here, if it does more than it would in any text box. */
  function actionOf({ key, currentTarget: { selectionStart } }: KeyboardEvent<HTMLTextAreaElement>) {
    if (key === "Escape" && (completion.isOpen || completion.isLoading)) return () => setCaret(undefined);
    if (completion.isOpen && (key === "Enter" || key === "Tab")) return () => void accept(key);
    if (hasList && key === "ArrowDown") return () => completion.select(completion.selected + 1);
    if (hasList && key === "ArrowUp") return () => completion.select(completion.selected - 1);
    if (key === "Enter") return send;
    if (!recall.mayReplace(text)) return undefined;
    const onFirstLine = !text.slice(0, selectionStart).includes("\n");
    const onLastLine = !text.slice(selectionStart).includes("\n");
    if (key === "ArrowUp" && onFirstLine) return () => void recallPrompt("older");
    if (key === "ArrowDown" && onLastLine && text !== "") return () => void recallPrompt("newer");
    return undefined;
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    // WebKit ends a composition before the Enter that confirms it, which only keyCode 229 tells.
    // eslint-disable-next-line @typescript-eslint/no-deprecated
    const isComposing = event.nativeEvent.isComposing || event.keyCode === 229;
    if (isComposing || event.shiftKey) return;
    const action = actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  }

  return (
    <>
      {hasList && (
        <Suggestions
          kind={trigger.kind}
          suggestions={completion.suggestions}
          selected={completion.selected}
          onChoose={choose}
        />
      )}
      {completion.isLoading && <LoadingCommands />}
      <div className="relative contain-strict">
        {/* It sets the height. To measure all of a pasted log would slow each keystroke. */}
        <p
          ref={giveHeightToParent}
          className={`invisible box-content overflow-hidden whitespace-pre-wrap wrap-break-word ${textLook}`}
          style={{ maxHeight: `${maxRows}lh` }}
        >
          {`${text.slice(0, measuredLength) || textarea.placeholder} `}
        </p>
        <textarea
          {...textarea}
          autoFocus
          ref={box}
          id={messageBoxId}
          aria-label="Message"
          aria-autocomplete="list"
          aria-controls={hasList ? suggestionsId : undefined}
          aria-activedescendant={hasList ? suggestionId(completion.selected) : undefined}
          className={`absolute inset-0 size-full resize-none outline-none ${textLook}`}
          value={text}
          onChange={({ target }) => {
            setText(draftKey, target.value);
            setCaret(target.selectionStart);
            onEdit();
          }}
          onSelect={({ currentTarget }) => caret !== undefined && setCaret(currentTarget.selectionStart)}
          onBlur={() => setCaret(undefined)}
          onKeyDown={onKeyDown}
        />
      </div>
    </>
  );
}
