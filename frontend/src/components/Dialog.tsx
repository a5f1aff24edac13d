import { Dialog as Radix } from "radix-ui";
import type { ReactNode } from "react";

interface Props {
  title: string;
  description: ReactNode;
  actions: ReactNode;
  onDismiss: () => void;
  wide?: boolean;
  children?: ReactNode;
}

const centred = "fixed top-1/2 left-1/2 max-h-[85vh] -translate-1/2";

/**
 * A question that must be answered or dismissed. It is open while it is rendered. A click beside it
 * does nothing, since that would throw away what was typed into it.
 */
export function Dialog({ title, description, actions, onDismiss, wide, children }: Props) {
  return (
    <Radix.Root open onOpenChange={onDismiss}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-20 bg-scrim" />
        <Radix.Content
          onPointerDownOutside={(event) => event.preventDefault()}
          className={`popup ${centred} flex flex-col gap-3 overflow-y-auto rounded-xl p-5 ${wide ? "w-2xl" : "w-md"}`}
        >
          <Radix.Title className="text-base font-semibold wrap-anywhere">{title}</Radix.Title>
          <Radix.Description className="text-muted">{description}</Radix.Description>
          {children}
          <div className="mt-2 flex justify-end gap-2">{actions}</div>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
