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

/** Fills in a Mustache template, or the file of that name in `.baton/templates/` under `top`. Nothing is escaped. */
export function fillTemplate(template: Template, values: object, top: string): string {
  const path = join(top, ".baton/templates", template.name);
  // A link out of the repository would copy one of the reader's own files into a published document.
  const override = leadsOut(top, path) ? undefined : readIfPresent(path);
  const text = override === undefined ? template.text : decodeText(override).replaceAll("\r\n", "\n");
  try {
    return Mustache.render(text, values, {}, { escape: String }).trim();
  } catch (error) {
    throw new BatonError("INVALID_TEMPLATE", `cannot fill in ${path}: ${messageOf(error)}`, {
      hint: "correct that file, or remove it to use the built-in wording",
    });
  }
}
