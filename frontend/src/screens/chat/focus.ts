export const messageBoxId = "message-box";

/** It waits for the page to be drawn, since a dialog or a menu that is closing still holds the focus. */
export function focusMessageBox() {
  setTimeout(() => document.getElementById(messageBoxId)?.focus());
}

/** A dialog or a menu has the keyboard. */
export const isCovered = () => !!document.querySelector("[role=dialog], [role=menu]");
