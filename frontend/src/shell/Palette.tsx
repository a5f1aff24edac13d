import { Command } from "cmdk";
import { Bot, MessageSquare, type LucideIcon } from "lucide-react";
import { Dialog } from "radix-ui";
import { useSessions } from "../api/queries";
import { projectNames } from "../screens/history/projectNames";
import { useStartChat, useTargets } from "../screens/chat/useTarget";
import { withMachine } from "./machine";
import { navigate } from "./memory";
import { places } from "./places";
import { useRuntimeName } from "./startup";

interface Item {
  id: string;
  icon: LucideIcon;
  label: string;
  hint?: string;
  run: () => void;
}

/** An item matches if its text has every word. Its id is no part of that. */
function score(_id: string, typed: string, texts: string[] = []) {
  const text = texts.join(" ").toLowerCase();
  const words = typed.toLowerCase().split(/\s+/);
  return Number(words.every((word) => text.includes(word)));
}

/** Reaches any screen, agent or recent session from the keyboard. */
export function Palette({ onClose }: { onClose: () => void }) {
  const runtimeName = useRuntimeName();
  const startChat = useStartChat();
  const sessions = useSessions(50).data ?? [];
  const projectName = projectNames(sessions.map(({ cwd }) => cwd));
  const groups: Record<string, Item[]> = {
    "Go to": places.map(({ icon, label, route, key }) => ({
      id: route.screen,
      icon,
      label,
      hint: key && `Ctrl+${key}`,
      run: () => navigate(route),
    })),
    "Start a chat": useTargets().map(({ value, label, hint, runtime, agent }) => ({
      id: `chat ${value}`,
      icon: Bot,
      label: `Chat with ${label}`,
      hint,
      run: () => startChat(runtime, agent),
    })),
    "Recent sessions": sessions.map(({ id, title, runtime, cwd, machine }) => ({
      id,
      icon: MessageSquare,
      label: title || "Untitled",
      hint: `${runtimeName(runtime)} · ${withMachine(projectName(cwd), machine)}`,
      run: () => navigate({ screen: "chat", sessionId: id }),
    })),
  };
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-10 bg-scrim" />
        <Dialog.Content
          aria-describedby={undefined}
          className="popup fixed top-[12vh] left-1/2 w-xl -translate-x-1/2 rounded-xl p-0"
        >
          <Dialog.Title className="sr-only">Commands</Dialog.Title>
          <Command label="Commands" filter={score} vimBindings={false} loop>
            <Command.Input
              placeholder="Type a screen, an agent or a session’s title"
              className="h-11 w-full border-b px-3.5 text-base outline-none"
            />
            <Command.List className="max-h-[55vh] scroll-py-1.5 overflow-y-auto p-1.5">
              <Command.Empty className="p-2 text-muted">Nothing matches. History searches every message.</Command.Empty>
              {Object.entries(groups).map(
                ([heading, items]) =>
                  items.length > 0 && (
                    <Command.Group key={heading} heading={<p className="px-2 py-1 text-xs text-muted">{heading}</p>}>
                      {items.map(({ id, icon: Icon, label, hint = "", run }) => (
                        <Command.Item
                          key={id}
                          value={id}
                          keywords={[label, hint]}
                          className="popup-item data-[selected=true]:bg-selected"
                          onSelect={() => {
                            onClose();
                            run();
                          }}
                        >
                          <Icon className="text-muted" />
                          <span className="min-w-0 flex-1 truncate">{label}</span>
                          <span className="max-w-48 truncate text-xs text-muted">{hint}</span>
                        </Command.Item>
                      ))}
                    </Command.Group>
                  ),
              )}
            </Command.List>
          </Command>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
