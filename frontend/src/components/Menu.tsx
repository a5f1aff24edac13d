import { DropdownMenu } from "radix-ui";
import { createContext, use, type ReactNode } from "react";

/** Moves the focus once a menu or a picker has closed. Without it, the focus returns to the button. */
export const RefocusContext = createContext<(() => void) | undefined>(undefined);

/** The focus is moved a moment after the closing, by when the user may have put it into another control. */
export function useRefocus() {
  const refocus = use(RefocusContext);
  return (event: Event) => {
    if (document.activeElement?.matches("input, textarea, [role=menu], [role^=menuitem]")) {
      event.preventDefault();
    } else if (refocus) {
      event.preventDefault();
      refocus();
    }
  };
}

export interface MenuItem {
  label: string;
  run: () => void;
}

/** Opens from the button inside it. Groups are set apart by a line. */
export function Menu({ groups, children }: { groups: MenuItem[][]; children: ReactNode }) {
  return (
    <DropdownMenu.Root>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <MenuPopup align="end" className="divide-y">
        {groups.map((items, index) => (
          <DropdownMenu.Group key={index} className="py-1 first:pt-0 last:pb-0">
            {items.map(({ label, run }) => (
              <DropdownMenu.Item key={label} className="popup-item" onSelect={run}>
                {label}
              </DropdownMenu.Item>
            ))}
          </DropdownMenu.Group>
        ))}
      </MenuPopup>
    </DropdownMenu.Root>
  );
}

interface PopupProps {
  heading?: string;
  align?: "start" | "end";
  className?: string;
  children: ReactNode;
}

/** What a menu's button opens. */
export function MenuPopup({ heading, align = "start", className = "", children }: PopupProps) {
  const refocus = useRefocus();
  return (
    <DropdownMenu.Portal>
      <DropdownMenu.Content
        align={align}
        sideOffset={6}
        collisionPadding={8}
        onCloseAutoFocus={refocus}
        className={`popup max-h-(--radix-dropdown-menu-content-available-height) min-w-44 overflow-y-auto ${className}`}
      >
        {heading && <DropdownMenu.Label className="px-2 py-1 text-xs text-muted">{heading}</DropdownMenu.Label>}
        {children}
      </DropdownMenu.Content>
    </DropdownMenu.Portal>
  );
}
