import { useMemo } from "react";
import { Scatter, ScatterChart, Tooltip, usePlotArea, XAxis, YAxis } from "recharts";
import type { UsageRow } from "../../api/types";
import { formatCount, tokensOf } from "../../format";
import { allTokens, cost } from "./series";
import { daysSinceMonday, nameOf, noonOf, stretchesOf, type Stretch } from "./stretches";
import { Swatch, tickLook, Tip } from "./Tip";

const weeks = 53;

const shades = [
  "var(--color-hover)",
  ...[30, 50, 75, 100].map((percent) => `color-mix(in srgb, var(--color-accent) ${percent}%, transparent)`),
];

interface Square extends Stretch {
  week: number;
  weekday: number;
  shade?: string;
}

/** Each shade has a quarter of the active days, so that one huge day does not pale the rest. */
function squaresOf(days: UsageRow[]): Square[] {
  const today = new Date();
  const first = new Date(today);
  first.setDate(today.getDate() - daysSinceMonday(today) - 7 * (weeks - 1));
  const stretches = stretchesOf(days, "day", first, today);
  const amounts = stretches.flatMap(({ row }) => (row ? tokensOf(row) : [])).sort((a, b) => a - b);
  return stretches.map((day, index) => {
    const rank = day.row ? (amounts.lastIndexOf(tokensOf(day.row)) + 1) / amounts.length : 0;
    return { ...day, week: Math.floor(index / 7), weekday: index % 7, shade: shades[Math.ceil(4 * rank)] };
  });
}

/** A square for each day of the last year, darker the more tokens it took. */
export function Calendar({ days, onPick }: { days: UsageRow[]; onPick: (day: string) => void }) {
  const squares = useMemo(() => squaresOf(days), [days]);
  const months = new Map(
    squares
      .filter(({ key }) => key.endsWith("-04")) // The week that is mostly in the month.
      .map(({ key, week }) => [week, noonOf(key).toLocaleDateString("en", { month: "short" })]),
  );
  const axis = { type: "number", axisLine: false, tickLine: false, tick: tickLook, interval: 0 } as const;
  return (
    <figure aria-label="Activity" className="@container min-w-0 rounded-lg border p-3">
      <figcaption className="flex items-center gap-1 text-xs text-muted">
        <span className="mr-1 text-sm font-medium text-ink">Activity</span>
        <span className="flex-1">{formatCount(squares.filter(({ row }) => row).length, "day")} in the last year</span>
        Less{" "}
        {shades.map((shade) => (
          <Swatch key={shade} colour={shade} />
        ))}{" "}
        More
      </figcaption>
      <ScatterChart
        responsive
        aria-label="Tokens on each day of the last year"
        className="mt-1 w-full"
        style={{ height: `calc((100cqw - 36px) * 7 / ${weeks} + 22px)` }}
        margin={{}}
      >
        <XAxis
          {...axis}
          dataKey="week"
          orientation="top"
          height={22}
          domain={[-0.5, weeks - 0.5]}
          ticks={[...months.keys()]}
          tickFormatter={(week: number) => months.get(week) ?? ""}
        />
        <YAxis
          {...axis}
          reversed
          dataKey="weekday"
          width={36}
          domain={[-0.5, 6.5]}
          ticks={[0, 2, 4]}
          tickFormatter={(weekday: number) => ["Mon", "Wed", "Fri"][weekday / 2] ?? ""}
        />
        <Tooltip
          isAnimationActive={false}
          cursor={false}
          content={({ payload }) => {
            const square = payload[0]?.payload as Square | undefined;
            return square && <Tip title={nameOf(square.key, "day")} row={square.row} series={[allTokens, cost]} />;
          }}
        />
        <Scatter
          data={squares}
          shape={<Day />}
          isAnimationActive={false}
          onClick={(_, index) => squares[index]?.row && onPick(squares[index].key)}
        />
      </ScatterChart>
    </figure>
  );
}

/** The chart gives it its place and its data. */
function Day({ cx = 0, cy = 0, shade }: { cx?: number; cy?: number; shade?: string }) {
  const size = (0.82 * (usePlotArea()?.width ?? 0)) / weeks;
  return <rect x={cx - size / 2} y={cy - size / 2} width={size} height={size} rx={2} style={{ fill: shade }} />;
}
