import { useIsFetching, useQuery } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { call } from "../../api/bridge";
import { queryClient } from "../../api/queries";
import { Button } from "../../components/Button";
import { Screen } from "../../components/Screen";
import { Loading } from "../../components/states";
import { useStartup } from "../../shell/startup";
import { Checks } from "./Checks";

export function DoctorScreen() {
  const subjects = [...useStartup().runtimes, { id: "paddock", name: "Paddock" }];
  const checking = useIsFetching({ queryKey: ["examine"] }) > 0;
  const again = (
    <Button disabled={checking} onClick={() => void queryClient.invalidateQueries({ queryKey: ["examine"] })}>
      <RefreshCw className={checking ? "animate-spin" : ""} /> Check again
    </Button>
  );
  return (
    <Screen title="Doctor" aside={again}>
      <div className="mx-auto w-full max-w-page space-y-3 p-6">
        {subjects.map(({ id, name }) => (
          <Card key={id} id={id} name={name} />
        ))}
      </div>
    </Screen>
  );
}

function Card({ id, name }: { id: string; name: string }) {
  const report = useQuery({ queryKey: ["examine", id], queryFn: () => call("examine", id) });
  return (
    <section aria-label={name} className="space-y-2.5 rounded-lg border p-4">
      <h2 className="font-semibold">{name}</h2>
      {report.isPending && <Loading rows={2} />}
      {report.isError && <p className="text-bad">{report.error.message}</p>}
      {report.data && <Checks checks={report.data.checks} />}
    </section>
  );
}
