import { BatonError } from "#system";

/** One error that reports several, for a command that carries on after a failure. The first decides the exit code. */
export function combineErrors([first, ...others]: readonly BatonError[], facts: object): BatonError | undefined {
  if (first === undefined) return undefined;
  const more = others.flatMap(({ message, details, hint }) => [
    `also: ${message}`,
    ...[...details, hint].map((line) => `  ${line}`),
  ]);
  return new BatonError(first.code, first.message, {
    ...first,
    details: [...first.details, ...more],
    facts: {
      ...facts,
      ...first.facts,
      ...(others.length > 0 && {
        also: others.map(({ code, message, hint, facts: more }) => ({ code, error: message, hint, ...more })),
      }),
    },
  });
}
