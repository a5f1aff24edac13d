import { useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/bridge";
import { reportQuery } from "../../api/queries";
import type { FoundKeys, KeyInfo } from "../../api/types";
import { Button } from "../../components/Button";
import { Menu } from "../../components/Menu";
import { Rows } from "../../components/Rows";
import { Screen } from "../../components/Screen";
import { Empty } from "../../components/states";
import { Checks } from "../doctor/Checks";
import { ImportDialog } from "./ImportDialog";
import { KeyDialog } from "./KeyDialog";
import { KeyRow } from "./KeyRow";

/** A row starts afresh when its key is replaced, since a test speaks only of the value that it sent. */
const identityOf = ({ name, storedAt = "" }: KeyInfo) => `${name} ${storedAt}`;

export function KeysScreen() {
  const keys = useQuery({ queryKey: ["saved", "keys"], queryFn: () => call("keys", null) });
  const report = useQuery(reportQuery("paddock")).data;
  const checks = report?.checks ?? [];
  const warnings = checks.filter(({ reason }) => /^(keyring|plaintext)-/.test(reason));
  const [setting, setSetting] = useState<{ name?: string }>();
  const [found, setFound] = useState<FoundKeys>();
  const find = async (path: string) => setFound(await call("findKeys", path));
  const findInFile = async () => {
    const path = await call("chooseFile", null);
    if (path) await find(path);
  };
  const sources = [
    { label: "From the environment", run: () => void find("") },
    { label: "From a .env file…", run: () => void findInFile() },
  ];
  const aside = (
    <>
      <Menu groups={[sources]}>
        <Button>Import</Button>
      </Menu>
      <Button look="primary" onClick={() => setSetting({})}>
        <Plus /> Add a key
      </Button>
    </>
  );
  const empty = (
    <Empty icon={KeyRound} title="No keys yet">
      Keys are kept in your system’s keyring. Each goes only to the agents that you link it to, and the hosts that you
      agree to.
    </Empty>
  );
  return (
    <Screen title="Keys" aside={aside}>
      {warnings.length > 0 && (
        <div className="border-b bg-warn/5 px-4 py-3">
          <Checks checks={warnings} report={report} />
        </div>
      )}
      <Rows query={keys} empty={empty}>
        {(key) => <KeyRow key={identityOf(key)} info={key} onReplace={() => setSetting({ name: key.name })} />}
      </Rows>
      {setting && <KeyDialog name={setting.name} onClose={() => setSetting(undefined)} />}
      {found && <ImportDialog found={found} known={keys.data ?? []} onClose={() => setFound(undefined)} />}
    </Screen>
  );
}
