import { usageError } from "#system";

export function isGiven(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : value !== undefined && value !== false;
}

export function atMostOne<Name extends string>(args: Record<NoInfer<Name>, unknown>, names: readonly Name[]): void {
  const [first, second] = names.filter((name) => isGiven(args[name]));
  if (second !== undefined) throw usageError(`--${first} and --${second} exclude each other`, "give one of them");
}
