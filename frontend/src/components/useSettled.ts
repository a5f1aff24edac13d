import { useEffect, useState } from "react";

/** Follows a JSON value once the user has paused in changing it. */
export function useSettled<Value>(value: Value, pause = 200) {
  const text = JSON.stringify(value);
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(JSON.parse(text) as Value), pause);
    return () => clearTimeout(timer);
  }, [text, pause]);
  return settled;
}
