// The text of Baton's hooks. Unlike the other templates, a repository cannot override it, because it is a program.
import { accessSync, constants } from "node:fs";
import { isFile, readIfPresent, shellWord, unlessSystemError } from "#system";
import template from "../../../../templates/hook.sh" with { type: "text" };

/** Added to the name of a hook whose place Baton's took. Baton's then runs it. */
export const DISPLACED = ".before-baton";

const BATON_MARK = "# Installed by Baton.";

/** A script that `forwards` also runs the hook of the same name in the user's hooks folder. */
export function hookScript(values: { name: string; executable: string; forwards: boolean }): string {
  const words: Record<string, string | boolean> = values;
  return template.replace(/\{\{(\w+)\}\}/g, (_, key: string) => shellWord(String(words[key])));
}

/** Empty for anything but a file. */
export function readHook(path: string): string {
  return (isFile(path) && readIfPresent(path)?.toString()) || "";
}

export function isBatonHook(path: string): boolean {
  return readHook(path).includes(BATON_MARK);
}

export function isExecutable(path: string): boolean {
  return isFile(path) && (unlessSystemError(() => accessSync(path, constants.X_OK) ?? true) ?? false);
}

/** The path of Baton that the hook was installed with. */
export function executableOfHook(path: string): string {
  const word = /^baton=(.*)$/m.exec(readHook(path))?.[1] ?? "";
  return /^["']/.test(word) ? word.slice(1, -1).replaceAll("'\\''", "'") : word;
}

/** Many hook managers find what to run by the script's own name. A shell script that never reads it can be renamed. */
export function survivesRenaming(path: string): boolean {
  const text = readHook(path);
  return /^#!.*\b(?:ba|da)?sh\b/.test(text) && !/\$\{?0|BASH_SOURCE|(?:^|[;&|])\s*(?:\.|source)\s/m.test(text);
}
