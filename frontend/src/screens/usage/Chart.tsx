import { useEffect, useRef, type RefObject } from "react";
import { Bar, BarChart, CartesianGrid, Tooltip, useActiveTooltipLabel, XAxis, YAxis } from "recharts";
import { nameOf, tickOf, type Stretch, type Unit } from "./stretches";
import { Swatch, tickLook, Tip, type Series } from "./Tip";

interface Props {
  title: string;
  unit: Unit;
  stretches: Stretch[];
  series: Series[];
  formatTick: (value: number) => string;
  onPick: (key: string) => void;
}

/** A bar for each day, week or month, with its series stacked. The arrow keys point at one, and Enter picks it. */
export function Chart({ title, unit, stretches, series, formatTick, onPick }: Props) {
  const pointed = useRef<string>(undefined);
  const rowOf = (key: unknown) => stretches.find((stretch) => stretch.key === key)?.row;
  const pick = (key: unknown) => {
    const row = rowOf(key);
    if (row) onPick(row.key);
  };
  return (
    <figure
      aria-label={title}
      className="min-w-0 rounded-lg border p-3"
      onKeyDownCapture={(event) => {
        if (event.key !== "Enter") return;
        event.preventDefault(); // Or it would press the button that the dialog gives the focus to.
        pick(pointed.current);
      }}
    >
      <figcaption className="mb-2 font-medium">{title}</figcaption>
      <BarChart
        responsive
        aria-label={title}
        className="h-44 w-full"
        data={stretches}
        margin={{ top: 6, right: 4 }}
        onClick={({ activeLabel }) => pick(activeLabel)}
      >
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis
          dataKey="key"
          height={24}
          minTickGap={24}
          stroke="var(--color-line-strong)"
          tick={tickLook}
          tickFormatter={(key: string) => tickOf(key, unit)}
        />
        <YAxis width={52} axisLine={false} tickLine={false} tick={tickLook} tickFormatter={formatTick} />
        <Tooltip
          isAnimationActive={false}
          cursor={{ fill: "var(--color-hover)", stroke: "none" }}
          content={({ label }) =>
            label && <Tip title={nameOf(String(label), unit)} row={rowOf(label)} series={series} />
          }
        />
        {series.map(({ name, colour, of }) => (
          <Bar
            key={name}
            stackId="all"
            dataKey={({ row }: Stretch) => (row ? of(row) : 0)}
            fill={colour}
            maxBarSize={44}
            isAnimationActive={false}
          />
        ))}
        <Pointer keyRef={pointed} />
      </BarChart>
      <ul className="mt-1 flex flex-wrap gap-x-3 text-xs text-muted">
        {series.map(({ name, colour }) => (
          <li key={name} className="flex items-center gap-1.5">
            <Swatch colour={colour} /> {name}
          </li>
        ))}
      </ul>
    </figure>
  );
}

/** Notes the bar that is pointed at, which only a child of the chart can ask for. */
function Pointer({ keyRef }: { keyRef: RefObject<string | undefined> }) {
  const label = useActiveTooltipLabel();
  useEffect(() => {
    keyRef.current = label?.toString();
  }, [label, keyRef]);
  return null;
}
