import { statSync } from "node:fs";
import { resolve } from "node:path";
import { missingFile, unlessMissing, usageError } from "#system";
import { type ArgumentValues, type Invocation, operands, option, orStdin } from "./command.ts";
import { readInput } from "./input.ts";
import { filePath, nonBlank } from "./values.ts";

/** Text to post, as the last operands or from a file. */
export const TEXT_ARGS = {
  text: operands(orStdin("What to say"), { required: false, joined: true }),
  file: option("Read the text from this file", { value: "FILE", read: filePath }),
};

export function messageArgs(description: string) {
  return {
    message: option(orStdin(description), { value: "TEXT", alias: "m", read: nonBlank }),
    "message-file": option("Read that text from this file", { value: "FILE", read: filePath }),
  };
}

/** A flag's text, where `-` is stdin. */
export async function readTextOrStdin(value: string, context: Invocation): Promise<string> {
  const given = await readInlineOrFile(context, { inline: value });
  if (given === undefined) throw usageError("stdin is empty", "give the text there, or in place of the -");
  return given;
}

export async function readText({ text, file }: ArgumentValues<typeof TEXT_ARGS>, context: Invocation): Promise<string> {
  const inline = text.length > 0 ? text.join(" ") : undefined;
  const given = await readInlineOrFile(context, { inline, file, flag: "--file" });
  if (given === undefined)
    throw usageError("TEXT is missing or empty", "give it in quotes, or with --file, or as - for stdin");
  return given;
}

export function readMessage(
  args: ArgumentValues<ReturnType<typeof messageArgs>>,
  context: Invocation,
): Promise<string | undefined> {
  return readInlineOrFile(context, { inline: args.message, file: args["message-file"], flag: "--message-file" });
}

/** The text of the file that `flag` names, or of stdin for `-`. */
export async function readFileFlag(
  context: Invocation,
  { file, flag }: { file: string; flag: string },
): Promise<string> {
  if (file === "-") return context.readStdin();
  const path = resolve(context.directory, file);
  if (unlessMissing(() => statSync(path))?.isDirectory() === false) return readInput(Bun.file(path), path);
  throw missingFile(path, `check the value of ${flag}`);
}

async function readInlineOrFile(
  context: Invocation,
  { inline, file, flag = "" }: { inline?: string; file?: string; flag?: string },
): Promise<string | undefined> {
  if (inline !== undefined && file !== undefined)
    throw usageError(`the text is given both directly and with ${flag}`, "give one of them");
  const source = inline === "-" ? "-" : file;
  const text = source === undefined ? inline : await readFileFlag(context, { file: source, flag });
  return text?.replaceAll("\r\n", "\n").trim() || undefined;
}
