import { BatonError } from "../system/error.ts";
import { oneLine, plural, truncate } from "../system/text.ts";
import { demoteIncompleteBlockers } from "./blockers.ts";
import { GIVE_ONCE_HINT, readForm } from "./read.ts";
import type { FormProblem } from "./read-text.ts";
import { FORMS, type Form, type FormType, type FormValues, isNone, normalizeName } from "./types.ts";

export interface FormSource {
  text: string;
  /** The file's name, or `stdin`. */
  name: string;
}

export interface CheckedForm {
  values: FormValues;
  warnings: string[];
}

/** Notes a problem on the line of the field `name`. */
type ReportProblem = (name: string, message: string, hint?: string) => void;

/** The form's values once its rules are applied. `parent` is a program's Task Brief. */
export function checkForm(type: FormType, source: FormSource, parent?: FormSource): CheckedForm {
  const form = FORMS[type];
  const { entries, problems } = readForm(form, source);
  const values: FormValues = {};
  const lines = new Map<string, number>();
  for (const { field, value, line } of entries) {
    const { name, values: choices } = field;
    const choice = choices?.find((each) => normalizeName(each) === normalizeName(value) && !/[\n(]/.test(value));
    if (lines.has(name))
      problems.push({
        line,
        message: `${name} is given twice; it is also on line ${lines.get(name)}`,
        hint: GIVE_ONCE_HINT,
      });
    else if (choices && !choice && value !== "" && !(field.requiredWhen && isNone(value))) {
      problems.push({
        line,
        message: `${name} is "${truncate(oneLine(value), 60)}", and must be one of ${choices.join(", ")}`,
        hint: `write only that word as ${name}, and any remark in another field`,
      });
    }
    lines.set(name, lines.get(name) ?? line);
    if (value !== "" && !(choices && field.requiredWhen && isNone(value))) values[name] = choice ?? value;
  }
  const checked: CheckedForm = { values, warnings: [] };
  const at: ReportProblem = (name, message, hint) => {
    problems.push({ line: lines.get(name) ?? source.text.trimEnd().split("\n").length, message, hint });
  };
  if (parent !== undefined) inheritApproval(checked, parent, at);
  for (const { name, requiredWhen: when } of form.fields.filter((field) => values[field.name] === undefined)) {
    const [other = "", ...calling] = when ?? [];
    if (when !== undefined && !calling.includes(values[other] ?? "")) continue;
    const why = when ? `, and is required when ${other} is ${values[other]}` : "";
    at(
      name,
      lines.has(name) ? `${name} is empty${why}; write none if there is nothing to say` : `${name} is missing${why}`,
      lines.has(name) ? `give ${name} a value` : undefined,
    );
  }
  if (type === "review-verdict" && values.Blockers !== undefined) checkBlockers(checked, at);
  if (type === "test-verdict" && values.Verdict === "pass" && !isNone(values.Failures))
    checked.warnings.push("Verdict is pass, but Failures names some; fail or partial says that");
  if (problems.length > 0) throw invalidFormError(form, source, problems);
  return checked;
}

function inheritApproval({ values }: CheckedForm, parent: FormSource, at: ReportProblem): void {
  const program = checkForm("task-brief", parent).values;
  if (program["Task Type"] !== "program") {
    throw new BatonError(
      "INVALID_FORM",
      `${parent.name} is a Task Brief of type ${program["Task Type"]}, and no program's`,
      {
        hint: "give --parent the brief whose Task Type is program",
      },
    );
  }
  if (program.Approval !== "granted" && values.Approval === "granted")
    at(
      "Approval",
      `Approval is granted, but in ${parent.name} it is still pending`,
      "leave Approval out, or have it granted in the program's brief first",
    );
  values.Approval = program.Approval ?? "pending";
}

function checkBlockers({ values, warnings }: CheckedForm, at: ReportProblem): void {
  const { blockers, nonBlockers, demoted } = demoteIncompleteBlockers(
    values.Blockers ?? "",
    values["Non-blockers"] ?? "",
  );
  Object.assign(values, { Blockers: blockers, "Non-blockers": nonBlockers });
  for (const { title, lacks } of demoted) {
    warnings.push(
      `the blocker "${truncate(title, 60)}" has no ${lacks.join(" or ")}, so it moves to Non-blockers as needs confirmation`,
    );
  }
  if (values.Verdict === "pass" && !isNone(blockers))
    at(
      "Verdict",
      "Verdict is pass, but a blocker stands",
      "make the Verdict fail, or move what does not block to Non-blockers",
    );
  if (values.Verdict === "fail" && isNone(blockers)) warnings.push("Verdict is fail, but no blocker stands");
}

function invalidFormError(form: Form, { name }: FormSource, found: readonly FormProblem[]): BatonError {
  const problems = found.toSorted((a, b) => a.line - b.line);
  const lines = problems.map(({ line, message }) => `${name}:${line}: ${message}`);
  const [only, another] = lines;
  const layout = `its fields are ${form.fields.map((field) => field.name).join(", ")}; indent any further lines of a value`;
  return new BatonError(
    "INVALID_FORM",
    another === undefined ? (only ?? "") : `the ${form.title} has ${plural(lines.length, "problem")}`,
    {
      details: another === undefined ? [] : lines,
      hint: [...new Set(problems.map(({ hint }) => hint ?? layout))].join("; "),
      facts: { problems: problems.map(({ line, message }) => ({ line, message })) },
    },
  );
}
