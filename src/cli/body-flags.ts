import { resolve } from "node:path";
import { BatonError, systemCode } from "../system/error.ts";
import { readIfPresent } from "../system/files.ts";
import { decodeText } from "../system/text.ts";
import { type Invocation, option, type Values } from "./command.ts";
import { atMostOne } from "./exclusive.ts";
import { filled, text } from "./values.ts";

export const BODY_ARGS = {
  body: option("The body; - reads stdin, and \\n, \\t and \\\\ are decoded", { value: "TEXT", alias: "d", read: text }),
  "body-file": option("Read the body from this file", { value: "FILE", read: filled }),
};

/** Undefined where neither flag was given. */
export async function readBody(args: Values<typeof BODY_ARGS>, context: Invocation): Promise<string | undefined> {
  atMostOne(args, ["body", "body-file"]);
  const file = args["body-file"];
  if (file === undefined || file === "-") return readBodyFlag(file ?? args.body, context);
  return withLineFeeds(decodeText(readBodyFile(resolve(context.directory, file))));
}

/** The text of a flag for which `-` means stdin. */
export async function readBodyFlag(value: string | undefined, context: Invocation): Promise<string | undefined> {
  if (value === undefined) return undefined;
  return value === "-" ? withLineFeeds(await context.readStdin()) : decodeInline(value);
}

/** As in `beans`, only text on the command line has escapes. */
export function decodeInline(value: string): string {
  return withLineFeeds(value.replace(/\\[nt\\]/g, (pair) => (pair === "\\n" ? "\n" : pair === "\\t" ? "\t" : "\\")));
}

function readBodyFile(path: string): Uint8Array {
  const hint = "check the value of --body-file";
  try {
    const bytes = readIfPresent(path);
    if (bytes !== undefined) return bytes;
  } catch (error) {
    if (systemCode(error) !== "EISDIR") throw error;
  }
  throw new BatonError("FILE_ERROR", `there is no file ${path}`, { hint });
}

function withLineFeeds(value: string): string {
  return value.replaceAll("\r\n", "\n");
}
