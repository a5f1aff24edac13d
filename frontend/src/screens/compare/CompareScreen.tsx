import { useQuery } from "@tanstack/react-query";
import { call } from "../../api/bridge";
import { Screen } from "../../components/Screen";
import { Unready } from "../../components/states";
import { ComparisonView } from "./ComparisonView";
import { Earlier } from "./Earlier";
import { useForm } from "./form";
import { NewComparison } from "./NewComparison";
import { Scoreboard } from "./Scoreboard";

export function CompareScreen({ id, replayOf }: { id?: string; replayOf?: string }) {
  if (id) return <ComparisonView key={id} id={id} />;
  return replayOf ? <Replay runId={replayOf} /> : <Home />;
}

const page = "mx-auto w-full max-w-page space-y-8 px-6 py-5";

function Home() {
  const { form } = useForm();
  return (
    <Screen title="Compare">
      <div className={page}>
        <NewComparison />
        <Earlier />
        <Scoreboard dir={form.dir} />
      </div>
    </Screen>
  );
}

function Replay({ runId }: { runId: string }) {
  const turn = useQuery({ queryKey: ["replay", runId], queryFn: () => call("turnToReplay", runId) });
  return (
    <Screen title="Replay a turn">
      {turn.data ? (
        <div className={page}>
          <NewComparison replay={{ runId, ...turn.data }} />
          <Scoreboard dir={turn.data.dir} />
        </div>
      ) : (
        <Unready query={turn} failure="This turn can’t be replayed" />
      )}
    </Screen>
  );
}
