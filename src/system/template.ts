import { join } from "node:path";
import Mustache from "mustache";
import { readIfPresent } from "./disk/files.ts";
import { leadsOut } from "./disk/symlinks.ts";
import { BatonError, messageOf } from "./error.ts";
import { decodeText } from "./text.ts";

/** A built-in template: the name of its file under `templates/`, and its text. */
export interface Template {
  name: string;
  text: string;
}

/** The repository's own version of a built-in template, if it has one. */
export function readTemplateOverride(name: string, top: string): Uint8Array | undefined {
  const path = overridePath(name, top);
  // A link out of the repository would copy one of the reader's own files into a published document.
  return leadsOut(top, path) ? undefined : readIfPresent(path);
}

function overridePath(name: string, top: string): string {
  return join(top, ".baton/templates", name);
}

/** Fills in a Mustache template, or the file of that name in `.baton/templates/` under `top`. Nothing is escaped. */
export function fillTemplate(template: Template, values: object, top: string): string {
  const override = readTemplateOverride(template.name, top);
  const text = override === undefined ? template.text : decodeText(override).replaceAll("\r\n", "\n");
  try {
    return Mustache.render(text, values, {}, { escape: String }).trim();
  } catch (error) {
    throw new BatonError(
      "INVALID_TEMPLATE",
      `cannot fill in ${overridePath(template.name, top)}: ${messageOf(error)}`,
      {
        hint: "correct that file, or remove it to use the built-in wording",
      },
    );
  }
}
