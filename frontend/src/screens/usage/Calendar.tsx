import { memo, useMemo, useState, type KeyboardEvent } from "react";
import type { UsageRow } from "../../api/types";
import { formatCount, tokensOf } from "../../format";
import { allTokens, cost } from "./series";
import { daysSinceMonday, monthOf, nameOf, stretchesOf, type Stretch } from "./stretches";
import { Swatch, Tip } from "./Tip";

const weeks = 53;

/** How many days each arrow key moves by. */
const steps: Record<string, number> = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -7, ArrowRight: 7 };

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

/** The first column names the weekdays, and the first row the months. */
const placeOf = ({ week, weekday }: Square) => ({ gridColumn: week + 2, gridRow: weekday + 2 });

/** A square for each day of the last year, darker the more tokens it took. The arrow keys point at one, and Enter picks it. */
export function Calendar({ days, onPick }: { days: UsageRow[]; onPick: (day: string) => void }) {
  const squares = useMemo(() => squaresOf(days), [days]);
  const [index, setIndex] = useState<number>();
  const pointed = index === undefined ? undefined : squares[index];
  const today = squares.length - 1;

  function pick() {
    if (pointed?.row) onPick(pointed.key);
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = steps[event.key];
    if (!step && event.key !== "Enter") return;
    event.preventDefault(); // Or Enter would press the button that the dialog gives the focus to.
    if (step) setIndex(Math.max(0, Math.min(today, (index ?? today) + step)));
    else pick();
  }

  return (
    <figure aria-label="Activity" className="min-w-0 rounded-lg border p-3">
      <figcaption className="flex items-center gap-1 text-xs text-muted">
        <span className="mr-1 text-sm font-medium text-ink">Activity</span>
        <span className="flex-1">{formatCount(squares.filter(({ row }) => row).length, "day")} in the last year</span>
        Less{" "}
        {shades.map((shade) => (
          <Swatch key={shade} colour={shade} />
        ))}{" "}
        More
      </figcaption>
      <div
        role="application"
        aria-label="Tokens on each day of the last year"
        tabIndex={0}
        className="mt-1 grid gap-0.5 text-[11px] leading-none text-muted"
        style={{ gridTemplateColumns: `32px repeat(${weeks}, minmax(0, 1fr))` }}
        onFocus={({ target }) => target.matches(":focus-visible") && setIndex(index ?? today)}
        onBlur={() => setIndex(undefined)}
        onPointerLeave={() => setIndex(undefined)}
        onClick={pick}
        onKeyDown={onKeyDown}
      >
        <Year squares={squares} onPoint={setIndex} />
        {pointed && (
          <div className="pointer-events-none relative rounded-xs outline outline-ink" style={placeOf(pointed)}>
            <div
              className={`absolute bottom-full z-10 mb-1 text-ink ${pointed.week < weeks / 2 ? "left-0" : "right-0"}`}
            >
              <Tip title={nameOf(pointed.key, "day")} row={pointed.row} series={[allTokens, cost]} />
            </div>
          </div>
        )}
      </div>
    </figure>
  );
}

const Year = memo(function Year({ squares, onPoint }: { squares: Square[]; onPoint: (index: number) => void }) {
  const months = squares.filter(({ key }) => key.endsWith("-04")); // In the first week that is mostly in its month.
  return (
    <>
      {months.map(({ key, week }) => (
        <span key={key} className="justify-self-center py-1" style={{ gridColumn: week + 2, gridRow: 1 }}>
          {monthOf(key)}
        </span>
      ))}
      {["Mon", "Wed", "Fri"].map((name, index) => (
        <span
          key={name}
          className="flex h-0 items-center self-center"
          style={{ gridColumn: 1, gridRow: 2 * index + 2 }}
        >
          {name}
        </span>
      ))}
      {squares.map((square, index) => (
        <div
          key={square.key}
          data-day={square.key}
          className="aspect-square rounded-xs"
          style={{ ...placeOf(square), background: square.shade }}
          onPointerEnter={() => onPoint(index)}
        />
      ))}
    </>
  );
});
