import type { Score } from "../../api/types";
import { folderName, formatCost, formatCount } from "../../format";
import { useRuntimeName } from "../../shell/startup";
import { useScoreboard } from "./queries";
import { formatDuration } from "./words";

const percent = (rate: number) => Math.round(100 * rate);

export function Scoreboard({ dir }: { dir: string }) {
  const scores = useScoreboard(dir).data ?? [];
  if (scores.length === 0) return null;
  return (
    <section aria-label="Scoreboard">
      <h2 className="mb-1 font-semibold">Scoreboard for {folderName(dir)}</h2>
      <table className="w-full text-left tabular-nums">
        <thead className="text-xs text-muted">
          <tr className="*:py-1 *:pr-3 *:font-normal *:last:pr-0">
            <th>Agent</th>
            <th>Passed</th>
            <th>Pass rate</th>
            <th className="text-right">Picked</th>
            <th className="text-right">Time</th>
            <th className="text-right">Cost</th>
          </tr>
        </thead>
        <tbody>
          {scores.map((score) => (
            <Row key={score.target} score={score} />
          ))}
        </tbody>
      </table>
      <p className="mt-2 text-xs text-muted">
        The pass rate is a 95% interval: few trials make it wide. It leaves out a pass that changed no file, or that
        changed the tests and was not picked. Time and cost are medians.
      </p>
    </section>
  );
}

function Row({ score }: { score: Score }) {
  const { target, trials, checked, passed, testsChanged, picked, passRate, medianCostUsd, priced } = score;
  const [agent = "", ...model] = target.split(":");
  const name = useRuntimeName()(agent) + (model.length > 0 ? ` · ${model.join(":")}` : "");
  return (
    <tr className="border-t *:py-1.5 *:pr-3 *:last:pr-0">
      <th scope="row" className="font-medium wrap-anywhere">
        {name}
        <span className="block text-xs font-normal text-muted">{formatCount(trials, "trial")}</span>
      </th>
      <td>
        {passRate ? `${passed} of ${checked}` : "Not judged"}
        {testsChanged > 0 && <span className="block text-xs text-warn">{testsChanged} with changed tests</span>}
      </td>
      <td>
        {passRate && (
          <span className="flex items-center gap-2 whitespace-nowrap">
            <span className="relative h-1.5 w-20 rounded-full bg-selected">
              <span
                className="absolute inset-y-0 rounded-full bg-accent/60"
                style={{ left: `${percent(passRate.low)}%`, right: `${100 - percent(passRate.high)}%` }}
              />
            </span>
            {percent(passRate.low)}–{percent(passRate.high)}%
          </span>
        )}
      </td>
      <td className="text-right">{picked}</td>
      <td className="text-right whitespace-nowrap">{formatDuration(score.medianDurationMs)}</td>
      <td className="text-right">
        {medianCostUsd === null ? "Unknown" : formatCost(medianCostUsd, score.costEstimated)}
        {priced > 0 && priced < trials && (
          <span className="block text-xs text-muted">of {formatCount(priced, "trial")}</span>
        )}
      </td>
    </tr>
  );
}
