import * as v from "valibot";
import { resolveAll } from "#git";
import type { Ledger } from "#ledger";
import { CONTENT_TYPES, fetchRevisionTrees, type ReviewTarget, type Revision, resolveAnchor, SIDES } from "#review";
import { oneLine, usageError } from "#system";
import { type Argument, type ArgumentValues, flag, type Invocation, option, optionalOperand } from "../command.ts";
import { atMostOne } from "../exclusive.ts";
import { readFileFlag } from "../long-text.ts";
import { count, filePath, nonBlank, oneOf, text } from "../values.ts";

const track = v.pipe(
  v.string(),
  v.trim(),
  v.regex(/^[a-z0-9:-]{1,128}$/, "is not a track: up to 128 of a-z, 0-9, - and :, such as agent:codex-41"),
  v.check(
    (name) => !/^(?:all|none|null|default)$|^(?:system|import):/.test(name),
    "is a reserved name, and cannot be a track",
  ),
);

/** Text that is put on one line. */
export const title = v.pipe(nonBlank, v.transform(oneLine));

/** The value of a flag that takes the id of a revision or of some feedback. */
export const ID_VALUE = { value: "ID", read: nonBlank };

export const REVISION = option("The same as ID", ID_VALUE);
export const REVISION_OPERAND = optionalOperand(
  "A revision, or a bean for its current one; by default, the only current one here",
  nonBlank,
);
export const EXACT_REVISION = option("The same as ID", ID_VALUE);
export const TRACK = option("The lane that you write to; by default, agent:NAME or human:NAME after the actor", {
  value: "TRACK",
  read: track,
});
export const TRACK_FILTER = option("Only this track", { value: "TRACK", read: track });
export const INCLUDE_BODY = flag("Include the long texts");
export const INTEGRATION_REF = option("What merged means; by default, the default branch", {
  value: "REF",
  read: nonBlank,
});
export const SIGN_KEY = option("Sign with this key of yours, by name or file, or this OpenSSH key", {
  value: "KEY",
  read: nonBlank,
});
export const KEY = option("A second write with this key records nothing", { value: "KEY", read: nonBlank });

export const WRITE_ARGS = {
  id: REVISION_OPERAND,
  revision: REVISION,
  "exact-revision": EXACT_REVISION,
  track: TRACK,
  "idempotency-key": KEY,
  "sign-key": SIGN_KEY,
};
export const LIST_ARGS = {
  id: REVISION_OPERAND,
  revision: REVISION,
  track: TRACK_FILTER,
  "include-body": INCLUDE_BODY,
};

export const REF_ARGS = {
  ref: option("Only revisions that are recorded for this branch, or whose commits it has", {
    value: "BRANCH",
    read: nonBlank,
  }),
  by: option("Narrow --ref to the first (label) or the second (liveness)", {
    value: "WAY",
    read: oneOf(["label", "liveness"]),
  }),
  filter: option("Words that must all hold, such as `track:agent:codex-41 -is:open`", { value: "QUERY", read: text }),
};

export const ANCHOR_ARGS = {
  file: option("A file of the revision, or some of its lines as PATH:12 or PATH:12-20", {
    value: "PATH",
    read: filePath,
  }),
  "start-line": option("Its first line", { value: "N", read: count }),
  "end-line": option("Its last line", { value: "N", read: count }),
  side: option("old, or by default new", { value: "SIDE", read: oneOf(SIDES) }),
};

export async function readAnchor(
  ledger: Ledger,
  revision: Revision,
  args: ArgumentValues<typeof ANCHOR_ARGS>,
): Promise<ReviewTarget> {
  const anchor = { file: args.file, startLine: args["start-line"], endLine: args["end-line"], side: args.side };
  const [, file, start, end] = /^(.+):([1-9]\d{0,8})(?:-([1-9]\d{0,8}))?$/.exec(args.file ?? "") ?? [];
  if (file === undefined || anchor.startLine !== undefined) return resolveAnchor(ledger, revision, anchor);
  // A file's own name may end in a colon and a number.
  const trees = Object.values(await fetchRevisionTrees(ledger, revision));
  const blobs = await resolveAll(
    ledger.repository,
    trees.map((tree) => `${tree}:${args.file}`),
  );
  const lines = { file, startLine: Number(start), endLine: end ? Number(end) : anchor.endLine };
  return resolveAnchor(ledger, revision, blobs.some(Boolean) ? anchor : { ...anchor, ...lines });
}

type RevisionNames = Partial<Record<"id" | "revision" | "exact-revision", string | undefined>>;

export function readRevision(args: RevisionNames): string | undefined {
  atMostOne({ revision: args.revision, "exact-revision": args["exact-revision"] }, ["revision", "exact-revision"]);
  const flagged = args.revision ?? args["exact-revision"];
  if (args.id !== undefined && flagged !== undefined)
    throw usageError(`both "${args.id}" and "${flagged}" are given as the revision`, "name it once");
  return args.id ?? flagged;
}

/**
 * For a command whose operands are `[ID] VALUE`, where the value can be given as a flag too. A single operand is the
 * value, unless the flag gives that.
 */
export function readRevisionAnd<T>(
  args: RevisionNames,
  { name, operand, flagged, read, example }: ValueOperand<T>,
): { input: string | undefined; value: T } {
  if (operand !== undefined && flagged !== undefined)
    throw usageError(`--${name} is given, and so is the operand "${operand}"`, "give one of the two");
  if (flagged !== undefined) return { input: readRevision(args), value: flagged };
  const typed = operand ?? args.id;
  const hint = `write it after the bean or the revision, as in \`${example}\``;
  if (typed === undefined) throw usageError(`--${name} is missing`, hint);
  const result = v.safeParse(read, typed);
  if (!result.success) throw usageError(`the ${name} "${typed}" ${result.issues[0].message}`, hint);
  return { input: readRevision(operand === undefined ? { ...args, id: undefined } : args), value: result.output };
}

interface ValueOperand<T> {
  /** The flag's name. */
  name: string;
  operand: string | undefined;
  flagged: T | undefined;
  read: v.GenericSchema<string, T>;
  example: string;
}

/** A title that is the only operand. One word there is more likely an id whose title was forgotten. */
export const loneTitle = v.pipe(title, v.regex(/[^\w:.-]/, "looks like an id, and no title follows it"));

type TextArgs<Name extends string> = Record<
  Name | `${Name}-file` | `${Name}-content-type`,
  Argument<string | undefined>
> &
  Record<`${Name}-stdin`, Argument<boolean>>;

/** `--NAME`, `--NAME-file`, `--NAME-stdin` and `--NAME-content-type`. */
export function textArgs<Name extends string>(name: Name, description: string): TextArgs<Name>;
export function textArgs(name: string, description: string): Record<string, Argument<unknown>> {
  return {
    [name]: option(description, { value: "TEXT", read: text }),
    [`${name}-file`]: option("Read that from this file", { value: "FILE", read: filePath }),
    [`${name}-stdin`]: flag("Read that from stdin"),
    [`${name}-content-type`]: option("text/markdown, or by default text/plain", {
      value: "TYPE",
      read: oneOf(CONTENT_TYPES),
    }),
  };
}

export async function readTextArg(
  name: string,
  args: Readonly<Record<string, unknown>>,
  context: Invocation,
): Promise<{ text: string; type: (typeof CONTENT_TYPES)[number] } | undefined> {
  atMostOne(args, [name, `${name}-file`, `${name}-stdin`]);
  const file = args[`${name}-stdin`] ? "-" : args[`${name}-file`];
  const given = typeof file === "string" ? await readFileFlag(context, { file, flag: `--${name}-file` }) : args[name];
  const type = CONTENT_TYPES.find((each) => each === args[`${name}-content-type`]);
  if (typeof given === "string" && given.trim() !== "") return { text: given, type: type ?? "text/plain" };
  if (type !== undefined) throw usageError(`--${name}-content-type has no text to describe`, `give --${name} too`);
  return undefined;
}
