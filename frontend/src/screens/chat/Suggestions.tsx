import { File, Folder } from "lucide-react";
import { Spinner } from "../../components/states";
import { folderName, visible } from "../../format";
import type { Trigger } from "./completion";
import type { Suggestion } from "./useCompletion";

export const suggestionsId = "suggestions";

export const suggestionId = (index: number) => `${suggestionsId}-${index}`;

interface Props {
  kind: Trigger["kind"];
  suggestions: Suggestion[];
  selected: number;
  onChoose: (value: string) => void;
}

const place = "popup absolute inset-x-0 bottom-full mb-1.5";

const reveal = (option: HTMLElement | null) => option?.scrollIntoView({ block: "nearest" });

/** The list above the message box. The focus stays in the box, which moves the selection. */
export function Suggestions({ kind, suggestions, selected, onChoose }: Props) {
  return (
    <ul
      id={suggestionsId}
      role="listbox"
      aria-label={kind === "file" ? "Files" : "Commands"}
      className={`${place} max-h-[min(16.5rem,40vh)] scroll-py-1 overflow-y-auto`}
      onMouseDown={(event) => event.preventDefault()}
    >
      {suggestions.map((suggestion, index) => (
        <li
          key={suggestion.value}
          id={suggestionId(index)}
          ref={index === selected ? reveal : undefined}
          role="option"
          aria-selected={index === selected}
          className="popup-item whitespace-nowrap aria-selected:bg-selected"
          onClick={() => onChoose(suggestion.value)}
        >
          {kind === "file" ? <Path path={suggestion.value} /> : <CommandLine command={suggestion} />}
        </li>
      ))}
    </ul>
  );
}

export function LoadingCommands() {
  return (
    <p className={`${place} flex items-center gap-2 px-3 py-2.5 text-muted`}>
      <Spinner label="Loading" /> Reading the agent’s commands…
    </p>
  );
}

function Path({ path }: { path: string }) {
  const name = folderName(path);
  const Icon = path.endsWith("/") ? Folder : File;
  return (
    <>
      <Icon className="text-muted" />
      <span className="max-w-2/3 shrink-0 truncate">{visible(name)}</span>
      <span className="truncate text-xs text-muted">{visible(path.slice(0, path.lastIndexOf(name)))}</span>
    </>
  );
}

function CommandLine({ command }: { command: Suggestion }) {
  return (
    <>
      <span className="max-w-1/2 min-w-44 shrink-0 truncate">
        <span className="font-medium">/{command.value}</span>{" "}
        <span className="text-xs text-muted">{command.arguments}</span>
      </span>
      <span className="truncate text-xs text-muted">{command.description}</span>
    </>
  );
}
