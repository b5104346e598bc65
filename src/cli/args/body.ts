import { withLineFeeds } from "#system";
import { type ArgumentValues, type Invocation, option, orStdin } from "./command.ts";
import { atMostOne } from "./exclusive.ts";
import { readFileFlag } from "./long-text.ts";
import { escapedText, filePath } from "./values.ts";

export const BODY_ARGS = {
  body: option(orStdin("The body", "and \\n, \\t and \\\\ are decoded"), {
    value: "TEXT",
    alias: "d",
    read: escapedText,
  }),
  "body-file": option("Read the body from this file", { value: "FILE", read: filePath }),
};

/** Undefined where neither flag was given. */
export async function readBody(
  args: ArgumentValues<typeof BODY_ARGS>,
  context: Invocation,
): Promise<string | undefined> {
  atMostOne(args, ["body", "body-file"]);
  const file = args["body-file"];
  if (file === undefined) return readBodyFlag(args.body, context);
  return withLineFeeds(await readFileFlag(context, { file, flag: "--body-file" }));
}

/** The text of a flag for which `-` means stdin. */
export async function readBodyFlag(value: string | undefined, context: Invocation): Promise<string | undefined> {
  if (value === undefined) return undefined;
  return value === "-" ? withLineFeeds(await context.readStdin()) : decodeInline(value);
}

/** Decodes backslash escapes. As in `beans`, text from a file or stdin is left as it is. */
export function decodeInline(value: string): string {
  return withLineFeeds(value.replace(/\\[nt\\]/g, (pair) => (pair === "\\n" ? "\n" : pair === "\\t" ? "\t" : "\\")));
}
