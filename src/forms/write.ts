import formText from "../../templates/form.md" with { type: "text" };
import { indented } from "../markdown/blocks.ts";
import { closeOpenBlock } from "../markdown/sections.ts";
import { fillTemplate } from "../system/template.ts";
import { stripControls } from "../system/text.ts";
import { FORMS, type FormType, type FormValues } from "./types.ts";

/** The one way in which a form is written. With `blanks`, a field that has no value is there to be filled in. */
export function formMarkdown(
  type: FormType,
  values: FormValues,
  { top, blanks = false }: { top: string; blanks?: boolean },
): string {
  const { title, fields } = FORMS[type];
  const shown = fields.flatMap(({ name, values: choices, requiredWhen: when }) => {
    const blank = when ? "" : (choices?.join(" | ") ?? "");
    const value = stripControls(values[name] ?? "").trim() || (blanks ? blank : undefined);
    if (value === undefined) return [];
    // Every further line is indented, so that no value can pass for a field.
    const isBlock = value.includes("\n") || /^(?:[-*+] |\d+[.)] |```|~~~)/.test(value);
    return { name, value: isBlock ? `\n${indented(closeOpenBlock(value).trimEnd())}` : value && ` ${value}` };
  });
  return `${fillTemplate({ name: "form.md", text: formText }, { title, fields: shown }, top)}\n`;
}
