// Some fields have Go read their text. A form waits for them before it is sent.

import { useLayoutEffect, useRef } from "react";

let reading: Promise<unknown> = Promise.resolve();

export function trackReading(read: Promise<unknown>) {
  reading = Promise.allSettled([reading, read]);
}

/** Reports whether every field could be read, and points to the first that could not. */
export async function isReadable(form: HTMLFormElement | null) {
  await reading;
  return form?.reportValidity() ?? true;
}

/** Holds the value of the latest render, for use after an await. */
export function useLatest<Value>(value: Value) {
  const latest = useRef(value);
  useLayoutEffect(() => {
    latest.current = value;
  });
  return latest;
}
