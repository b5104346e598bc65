import * as v from "valibot";
import { type Anchor, CONTENT_TYPES, SIDES } from "#review";
import { oneLine, usageError } from "#system";
import {
  type Argument,
  type ArgumentValues,
  flag,
  type Invocation,
  option,
  optionalOperand,
  requiredOption,
} from "../command.ts";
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

export const REVISION = option("By default, the only current one", ID_VALUE);
export const REVISION_OPERAND = optionalOperand("By default, the only current one", nonBlank);
export const EXACT_REVISION = option("The same as --revision, which is always exact", ID_VALUE);
export const TRACK = requiredOption("The lane that you write to, such as agent:codex-41", {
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
  revision: REVISION,
  "exact-revision": EXACT_REVISION,
  track: TRACK,
  "idempotency-key": KEY,
  "sign-key": SIGN_KEY,
};
export const LIST_ARGS = { revision: REVISION, track: TRACK_FILTER, "include-body": INCLUDE_BODY };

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
  file: option("A file of the revision", { value: "PATH", read: filePath }),
  "start-line": option("Its first line", { value: "N", read: count }),
  "end-line": option("Its last line", { value: "N", read: count }),
  side: option("old, or by default new", { value: "SIDE", read: oneOf(SIDES) }),
};

export function readAnchor(args: ArgumentValues<typeof ANCHOR_ARGS>): Anchor {
  return { file: args.file, startLine: args["start-line"], endLine: args["end-line"], side: args.side };
}

export function readRevision(args: Record<"revision" | "exact-revision", string | undefined>): string | undefined {
  atMostOne(args, ["revision", "exact-revision"]);
  return args.revision ?? args["exact-revision"];
}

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
