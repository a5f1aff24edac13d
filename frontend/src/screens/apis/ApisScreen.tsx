import { useMutation } from "@tanstack/react-query";
import { Plug, Plus } from "lucide-react";
import { useState } from "react";
import { call, messageOf } from "../../api/bridge";
import { refreshSaved, useApis } from "../../api/queries";
import type { OpenedAPI, SavedAPI } from "../../api/types";
import { Button } from "../../components/Button";
import { FormDialog } from "../../components/FormDialog";
import { NamedRow, RemoveButton, Rows } from "../../components/Rows";
import { Screen } from "../../components/Screen";
import { Empty, Spinner } from "../../components/states";
import { formatCount, formatTokens } from "../../format";
import { ApiForm } from "./ApiForm";

export function ApisScreen() {
  const apis = useApis();
  const [importing, setImporting] = useState(false);
  const [opened, setOpened] = useState<OpenedAPI>();
  if (opened) return <ApiForm opened={opened} onClose={() => setOpened(undefined)} />;

  // One that was slow to open must not take the place of the one that is being edited.
  const show = (next: OpenedAPI) => setOpened((shown) => shown ?? next);
  const aside = (
    <Button look="primary" onClick={() => setImporting(true)}>
      <Plus /> Import an API
    </Button>
  );
  const empty = (
    <Empty icon={Plug} title="No APIs yet">
      Import an OpenAPI document, and any agent can call the operations that you pick. Paddock makes the calls, so no
      agent sees the key.
    </Empty>
  );
  return (
    <Screen title="APIs" aside={aside}>
      <Rows query={apis} empty={empty}>
        {(api) => <Row key={api.name} api={api} onOpened={show} />}
      </Rows>
      {importing && <ImportDialog onOpened={show} onClose={() => setImporting(false)} />}
    </Screen>
  );
}

function Row({ api, onOpened }: { api: SavedAPI; onOpened: (opened: OpenedAPI) => void }) {
  const { name, title, tools, weight } = api;
  return (
    <NamedRow name={name} facts={[title, formatCount(tools, "tool"), `≈${formatTokens(weight)} tokens a request`]}>
      <Button look="quiet" aria-label={`Open ${name}`} onClick={() => void call("openSavedAPI", name).then(onOpened)}>
        Open
      </Button>
      <RemoveButton
        name={name}
        kind="API"
        consequence="Its copy of the document and your choices are deleted. Its keys stay."
        ifUsed="These can’t run until you take the API off them."
        remove={() => call("removeAPI", name).then(refreshSaved)}
      />
    </NamedRow>
  );
}

function ImportDialog({ onOpened, onClose }: { onOpened: (opened: OpenedAPI) => void; onClose: () => void }) {
  const [source, setSource] = useState("");
  const reading = useMutation({ mutationFn: () => call("importAPI", source) });
  const onSuccess = (opened: OpenedAPI) => {
    onClose();
    onOpened(opened);
  };
  return (
    <FormDialog
      title="Import an API"
      description="Give the file or the URL of its OpenAPI document, as JSON or YAML."
      onDismiss={onClose}
      submit={<>{reading.isPending && <Spinner label="Reading" />} Import</>}
      disabled={!source.trim() || reading.isPending}
      onSubmit={() => reading.mutate(undefined, { onSuccess })}
    >
      <div className="flex items-center gap-2">
        <input
          aria-label="File or URL"
          className="field"
          spellCheck={false}
          value={source}
          onChange={({ target }) => setSource(target.value)}
        />
        <Button
          className="h-8!"
          onClick={() => void call("chooseFile", null).then((path) => setSource(path || source))}
        >
          Browse…
        </Button>
      </div>
      {reading.error && (
        <p role="alert" className="text-bad wrap-anywhere">
          {messageOf(reading.error)}
        </p>
      )}
    </FormDialog>
  );
}
