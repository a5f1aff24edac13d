import { useQuery } from "@tanstack/react-query";
import { Files } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { call } from "../../api/bridge";
import type { Session } from "../../api/types";
import { Button } from "../../components/Button";
import { MenuPopup } from "../../components/Menu";
import { formatCount, visible } from "../../format";
import { navigate } from "../../shell/memory";

const mostListed = 300;

/** Lists the files that a session changed. It is left out while there are none. */
export function SessionFiles({ session: { id, updatedAt, status, machine } }: { session: Session }) {
  const { data: files = [] } = useQuery({
    queryKey: ["sessionFiles", id, updatedAt, status],
    queryFn: () => call("sessionFiles", id),
    placeholderData: (earlier, query) => (query?.queryKey[1] === id ? earlier : undefined),
    gcTime: 0,
  });
  if (files.length === 0) return null;
  return (
    <DropdownMenu.Root>
      <DropdownMenu.Trigger asChild>
        <Button look="quiet">
          <Files /> {formatCount(files.length, "file")}
        </Button>
      </DropdownMenu.Trigger>
      <MenuPopup heading="Changed in this session" align="end" className="max-w-lg">
        {files.slice(0, mostListed).map(({ path, name, exists }) => (
          <DropdownMenu.Item
            key={path}
            className="popup-item"
            onSelect={() =>
              navigate({ screen: "history", file: path, machine, back: { screen: "history", sessionId: id } })
            }
          >
            <span className="min-w-0 flex-1 truncate font-mono text-xs">{visible(name)}</span>
            {!exists && <span className="text-xs text-muted">Gone</span>}
          </DropdownMenu.Item>
        ))}
        {files.length > mostListed && (
          <p className="px-2 py-1 text-xs text-muted">And {formatCount(files.length - mostListed, "more file")}</p>
        )}
      </MenuPopup>
    </DropdownMenu.Root>
  );
}
