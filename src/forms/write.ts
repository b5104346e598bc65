import { closeOpenBlock, indented } from "#markdown";
import { fillTemplate, stripControls } from "#system";
import formText from "../../templates/form.md" with { type: "text" };
import { FORMS, type FormType, type FormValues } from "./types.ts";

/** Writes a form in its standard layout. With `blanks`, fields without a value are included, to be filled in. */
export function formMarkdown(
  type: FormType,
  values: FormValues,
  { top, blanks = false }: { top: string; blanks?: boolean },
): string {
  const { title, fields } = FORMS[type];
  const shown = fields.flatMap(({ name, values: choices, requiredWhen }) => {
    const blank = requiredWhen ? "" : (choices?.join(" | ") ?? "");
    const value = stripControls(values[name] ?? "").trim() || (blanks ? blank : undefined);
    if (value === undefined) return [];
    // A value's further lines are indented, so that none of them can be read as a field.
    const isBlock = value.includes("\n") || /^(?:[-*+] |\d+[.)] |```|~~~)/.test(value);
    return { name, value: isBlock ? `\n${indented(closeOpenBlock(value).trimEnd())}` : value && ` ${value}` };
  });
  return `${fillTemplate({ name: "form.md", text: formText }, { title, fields: shown }, top)}\n`;
}
