type Verb = "log" | "value" | "fail" | "script" | "module" | "check";

const scope = globalThis as { host?: (verb: Verb, text: string) => unknown };

/** The only way out of the guest; see worker/quickjs.go. Users' code can't name it. */
export const host = scope.host as NonNullable<typeof scope.host>;
delete scope.host;

/** A failure, as package wire has it. */
export interface Outcome {
  message?: string;
  limit?: "memory" | "stack";
  where?: string;
  line?: number;
  column?: number;
}

/** Thrown where the failure is already in words. */
export class Failure extends Error {
  constructor(readonly outcome: Outcome) {
    super(outcome.message);
  }
}
