import { CircleAlert, X } from "lucide-react";
import { Toast } from "radix-ui";
import { dismissFailure, useOverlays } from "./overlayState";

/** Shows every failure that no screen shows itself, so that a call can be left to fail. */
export function Toasts() {
  const messages = useOverlays(({ failures }) => failures);
  return (
    <Toast.Provider duration={10_000}>
      {messages.map((message) => (
        <Toast.Root
          key={message}
          className="popup flex items-start gap-2 p-3"
          onOpenChange={() => dismissFailure(message)}
        >
          <CircleAlert className="mt-0.75 text-bad" />
          <Toast.Description className="max-h-36 flex-1 overflow-y-auto whitespace-pre-wrap wrap-anywhere">
            {message}
          </Toast.Description>
          <Toast.Close aria-label="Dismiss" className="mt-0.75 text-muted">
            <X />
          </Toast.Close>
        </Toast.Root>
      ))}
      <Toast.Viewport className="fixed top-14 right-4 z-30 flex w-88 flex-col gap-2 outline-none" />
    </Toast.Provider>
  );
}
