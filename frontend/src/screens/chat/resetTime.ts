import { useEffect, useState } from "react";
import { roughly } from "../usage/quota";

/** Returns the time, in milliseconds, and follows it closely enough to count down minutes. */
export function useNow() {
  const [now, setNow] = useState(() => Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 10_000);
    return () => clearInterval(timer);
  }, []);
  return now;
}

/** Returns when a limit resets, as in "at 5:30 PM, in 2 h 10 min". */
export function formatReset(iso: string, now: number) {
  const time = new Date(iso);
  const hour = time.toLocaleTimeString("en", { timeStyle: "short" });
  const isToday = time.toDateString() === new Date(now).toDateString();
  const day = isToday ? "" : `on ${time.toLocaleDateString("en", { weekday: "long" })} `;
  return `${day}at ${hour}, in ${roughly(time.getTime() - now)}`;
}
