export const messageBoxId = "message-box";

/** It waits for the page to be drawn, since a dialog or a menu that is closing still holds the focus. */
export function focusMessageBox() {
  setTimeout(() => document.getElementById(messageBoxId)?.focus());
}

/** A dialog or a menu has the keyboard, or the Changes panel hides the chat. */
export const isCovered = () => !!document.querySelector("[role=dialog], [role=menu], [data-covers]");

const showEndEvent = "show-end";

/** Scrolls the thread to its end and follows it again, for when the user has given the agent more to do. */
export const showEnd = () => window.dispatchEvent(new Event(showEndEvent));

export function onShowEnd(listener: () => void) {
  window.addEventListener(showEndEvent, listener);
  return () => window.removeEventListener(showEndEvent, listener);
}
