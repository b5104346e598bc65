/** What went wrong, as far as a calling script cares. Each kind has one exit code. */
export type ErrorKind = "error" | "usage" | "stop" | "unreachable" | "failed";

export const EXIT_CODES: Readonly<Record<ErrorKind, number>> = {
  error: 1,
  usage: 2,
  stop: 3,
  unreachable: 4,
  failed: 5,
};

export interface ErrorParts {
  /** Defaults to `error`. */
  kind?: ErrorKind;
  /** The next step, as a command where there is one. */
  hint: string;
  /** Lines shown under the message. */
  details?: readonly string[];
  /** What was measured before the failure; `--json` prints it beside the error. */
  facts?: Readonly<Record<string, unknown>>;
}

export class BatonError extends Error {
  readonly code: string;
  readonly kind: ErrorKind;
  readonly hint: string;
  readonly details: readonly string[];
  readonly facts: Readonly<Record<string, unknown>>;

  constructor(code: string, message: string, parts: ErrorParts) {
    super(message);
    this.code = code;
    this.kind = parts.kind ?? "error";
    this.hint = parts.hint;
    this.details = parts.details ?? [];
    this.facts = parts.facts ?? {};
  }

  /** A copy of this error with another message, hint or other part. */
  with({ message = this.message, ...parts }: Partial<ErrorParts> & { message?: string }): BatonError {
    return new BatonError(this.code, message, { ...this, ...parts });
  }
}

/** An error with exit code 3: one of Baton's rules forbids going on. */
export function stop(code: string, message: string, parts: Omit<ErrorParts, "kind">): BatonError {
  return new BatonError(code, message, { ...parts, kind: "stop" });
}

export function usageError(message: string, hint: string): BatonError {
  return new BatonError("USAGE", message, { kind: "usage", hint });
}

export function isKind(error: unknown, ...kinds: ErrorKind[]): error is BatonError {
  return error instanceof BatonError && kinds.includes(error.kind);
}

export function hasCode(error: unknown, ...codes: string[]): error is BatonError {
  return error instanceof BatonError && codes.includes(error.code);
}

/** For `.catch()`: returns a BatonError as the result, and rethrows anything else. */
export function keepOwnError(error: unknown): BatonError {
  if (error instanceof BatonError) return error;
  throw error;
}

/** For `.catch()`: turns a BatonError into undefined, and rethrows anything else. */
export function ignoreOwnError(error: unknown): undefined {
  if (!(error instanceof BatonError)) throw error;
}

/** For `.catch()`: passes the error of an unreachable remote to `handle`, and rethrows anything else. */
export function onUnreachable<T>(handle: (error: BatonError) => T): (error: unknown) => T {
  return (error) => {
    if (!isKind(error, "unreachable")) throw error;
    return handle(error);
  };
}

export const ignoreUnreachable = onUnreachable(() => undefined);

/** The `ENOENT`-style code of an error from the operating system or SQLite. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** The result of `work`, or undefined if it throws a system error. If `codes` are given, any other is rethrown. */
export function unlessSystemError<T>(work: () => T, ...codes: string[]): T | undefined {
  try {
    return work();
  } catch (error) {
    const code = systemCode(error);
    if (code === undefined || (codes.length > 0 && !codes.includes(code))) throw error;
    return undefined;
  }
}

export function unlessOwnError<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    return ignoreOwnError(error);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
