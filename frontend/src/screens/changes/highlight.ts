// Colours for a whole file, from a worker. A line's colours depend on all that comes before it, and
// finding them takes longer than a frame.

import { useQuery } from "@tanstack/react-query";
import type { Side } from "./rows";

/** A class of highlight.js, and the number of characters that have it. */
export type Token = [look: string, length: number];

export interface Job {
  path: string;
  text: string;
}

/** Longer files stay plain. */
const mostCharacters = 500_000;

/** Some texts keep a grammar busy for minutes. */
const timeLimit = 10_000;

let worker: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

function work(job: Job) {
  const current = (worker ??= new Worker(new URL("./highlight.worker.ts", import.meta.url)));
  return new Promise<Token[][]>((resolve) => {
    const giveUp = () => {
      clearTimeout(timer);
      current.terminate();
      worker = undefined;
      resolve([]);
    };
    const timer = setTimeout(giveUp, timeLimit);
    current.onerror = giveUp;
    current.onmessage = ({ data }: MessageEvent<Token[][]>) => {
      clearTimeout(timer);
      resolve(data);
    };
    current.postMessage(job);
  });
}

/** Files that have left the screen before their turn are passed over. */
function highlight(job: Job, signal: AbortSignal) {
  if (job.text === "" || job.text.length > mostCharacters) return [];
  const tokens = queue.then(() => (signal.aborted ? [] : work(job)));
  queue = tokens.catch(() => undefined);
  return tokens;
}

/** Returns the tokens of each line, once they are known. */
export function useTokens(path: string, version: string, side: Side, lines: string[]) {
  return useQuery({
    queryKey: ["tokens", version, side],
    queryFn: ({ signal }) => highlight({ path, text: lines.join("\n") }, signal),
    staleTime: Infinity,
    gcTime: 30_000,
    structuralSharing: false,
  }).data;
}
