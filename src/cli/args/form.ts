import { resolve } from "node:path";
import { checkForm, FORM_TYPES, type FormSource, type FormType, type FormValues } from "#forms";
import { realPath, usageError, withoutSecrets } from "#system";
import { describeStream, STDIN } from "../streams.ts";
import { type ArgumentValues, type Invocation, operand, option, optionalOperand } from "./command.ts";
import { readFileFlag } from "./long-text.ts";
import { beanId, filePath, nonBlank, oneOf } from "./values.ts";

export const FORM_TYPE = operand(`One of ${FORM_TYPES.join(", ")}`, oneOf(FORM_TYPES));

export const FORM_ARGS = {
  type: FORM_TYPE,
  file: optionalOperand("The form, as markdown, JSON or YAML; by default, or with -, stdin", filePath),
  parent: option("The program's Task Brief, whose Approval passes to this one", { value: "FILE", read: filePath }),
};

export const FORM_FILTERS = {
  name: optionalOperand("A slug, or a file's name or path", nonBlank),
  slug: option("Only with this slug, in any of its cycles", { value: "SLUG", read: nonBlank }),
  type: option("Only of this type", { value: "TYPE", read: oneOf(FORM_TYPES) }),
  bean: option("Only those recorded for this bean, here or in another clone", { value: "ID", read: beanId }),
  session: option("Only in this session's folder", { value: "ID", read: nonBlank }),
};

export interface GivenForm {
  type: FormType;
  values: FormValues;
  warnings: string[];
  /** The real path of the parent's file. */
  parent: string | undefined;
}

/** Reads and checks a form, with its secrets taken out. */
export async function readGivenForm(
  { type, file, parent }: ArgumentValues<typeof FORM_ARGS>,
  context: Invocation,
): Promise<GivenForm> {
  if (parent !== undefined && type !== "task-brief")
    throw usageError("only a task-brief has a --parent", "leave it out");
  if (file === undefined && describeStream(STDIN).interactive)
    throw usageError("FILE is missing", "name the form's file, or pipe the form in");
  const read = async (name: string, flag: string): Promise<FormSource> => ({
    name: name === "-" ? "stdin" : name,
    text: await readFileFlag(context, { file: name, flag }),
  });
  const { values, warnings } = checkForm(
    type,
    await read(file ?? "-", "FILE"),
    parent === undefined ? undefined : await read(parent, "--parent"),
  );
  const clean = (text: string): string => withoutSecrets(text, context.progress);
  for (const warning of warnings) context.progress.warn(clean(warning));
  return {
    type,
    values: Object.fromEntries(Object.entries(values).map(([name, value]) => [name, clean(value)])),
    warnings: warnings.map(clean),
    parent: parent && realPath(resolve(context.directory, parent)),
  };
}
