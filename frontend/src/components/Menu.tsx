import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";

export interface MenuItem {
  label: string;
  run: () => void;
}

/** Opens from the button inside it. Groups are set apart by a line. */
export function Menu({ groups, children }: { groups: MenuItem[][]; children: ReactNode }) {
  return (
    <DropdownMenu.Root>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="end"
          sideOffset={6}
          collisionPadding={8}
          className="popup max-h-(--radix-dropdown-menu-content-available-height) min-w-44 divide-y overflow-y-auto"
        >
          {groups.map((items, index) => (
            <DropdownMenu.Group key={index} className="py-1 first:pt-0 last:pb-0">
              {items.map(({ label, run }) => (
                <DropdownMenu.Item key={label} className="popup-item" onSelect={run}>
                  {label}
                </DropdownMenu.Item>
              ))}
            </DropdownMenu.Group>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
