import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, FileX } from "lucide-react";
import { call, messageOf } from "../../api/bridge";
import { IconButton } from "../../components/Button";
import { Screen } from "../../components/Screen";
import { Empty, Unready } from "../../components/states";
import { folderName, visible } from "../../format";
import { addressOf, useMachine } from "../../shell/machine";
import { goBack, useBack } from "../../shell/memory";
import { useShortPath } from "../../shell/startup";
import { BlamedLines } from "./BlamedLines";
import { FileSessions } from "./FileSessions";
import { OpenFileButton } from "./OpenFile";

interface Props {
  path: string;
  /** The line to open at. */
  line?: number;
}

/** A file as it is now, with the turn behind each line. */
export function FileScreen({ path, line }: Props) {
  const machine = useMachine();
  const shortPath = useShortPath();
  const from = useBack()?.sessionId;
  const query = useQuery({
    queryKey: ["sessions", "blame", path, machine],
    queryFn: () => call("blameFile", path, machine),
    gcTime: 0,
  });
  const file = query.data;
  const lead = (
    <IconButton label={from ? "Back to the session" : "Back to History"} className="-mx-2" onClick={goBack}>
      <ArrowLeft />
    </IconButton>
  );
  return (
    <Screen title={visible(folderName(path))} lead={lead} aside={<OpenFileButton />}>
      <p className="flex shrink-0 gap-4 border-b px-4 py-1.5 text-xs text-muted">
        <span className="min-w-0 flex-1 wrap-anywhere">{visible(addressOf(shortPath(path), machine))}</span>
        {file?.stretches.some(({ exact }) => !exact) && <span>≈ Matched with an edit, since no snapshot shows it</span>}
      </p>
      {file ? (
        <div className="flex min-h-0 flex-1">
          {file.lines.length > 0 ? (
            <BlamedLines path={path} file={file} line={line} sessionId={from} />
          ) : (
            <Empty icon={FileX} title={file.problem ? "This file can’t be shown" : "This file is empty"}>
              <p className="wrap-anywhere">{messageOf(file.problem ?? "")}</p>
            </Empty>
          )}
          <FileSessions path={path} file={file} current={from} />
        </div>
      ) : (
        <Unready query={query} failure="This file can’t be opened" rows={8} />
      )}
    </Screen>
  );
}
