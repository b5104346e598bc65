import { BatonError, oneLine, plural, truncate } from "#system";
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

/** Reports a problem at the line of the field `name`. */
type ReportProblem = (name: string, message: string, hint?: string) => void;

/** Validates a form and returns its values. `parent` is the Task Brief of the program that the form belongs to. */
export function checkForm(type: FormType, source: FormSource, parent?: FormSource): CheckedForm {
  const form = FORMS[type];
  const { entries, problems } = readForm(form, source);
  const values: FormValues = {};
  const lines = new Map<string, number>();
  for (const { field, value, line } of entries) {
    const { name, values: choices } = field;
    const choice = choices?.find((each) => normalizeName(each) === normalizeName(value) && !/[\n(]/.test(value));
    const isUnset = value === "" || (choices && field.requiredWhen && isNone(value));
    if (lines.has(name)) {
      const message = `${name} is given twice; it is also on line ${lines.get(name)}`;
      problems.push({ line, message, hint: GIVE_ONCE_HINT });
    } else if (choices && !choice && !isUnset) {
      const message = `${name} is "${truncate(oneLine(value), 60)}", and must be one of ${choices.join(", ")}`;
      problems.push({ line, message, hint: `write only that word as ${name}, and any remark in another field` });
    }
    lines.set(name, lines.get(name) ?? line);
    if (!isUnset) values[name] = choice ?? value;
  }
  const checked: CheckedForm = { values, warnings: [] };
  const report: ReportProblem = (name, message, hint) => {
    problems.push({ line: lines.get(name) ?? source.text.trimEnd().split("\n").length, message, hint });
  };
  if (parent !== undefined) inheritApproval(checked, parent, report);
  for (const { name, requiredWhen: when } of form.fields.filter((field) => values[field.name] === undefined)) {
    const [other = "", ...requiringValues] = when ?? [];
    if (when !== undefined && !requiringValues.includes(values[other] ?? "")) continue;
    const why = when ? `, and is required when ${other} is ${values[other]}` : "";
    if (!lines.has(name)) report(name, `${name} is missing${why}`);
    else report(name, `${name} is empty${why}; write none if there is nothing to say`, `give ${name} a value`);
  }
  if (type === "review-verdict" && values.Blockers !== undefined) checkBlockers(checked, report);
  if (type === "test-verdict" && values.Verdict === "pass" && !isNone(values.Failures))
    checked.warnings.push("Verdict is pass, but Failures names some; fail or partial says that");
  if (problems.length > 0) throw invalidFormError(form, source, problems);
  return checked;
}

function inheritApproval({ values }: CheckedForm, parent: FormSource, report: ReportProblem): void {
  const program = checkForm("task-brief", parent).values;
  if (program["Task Type"] !== "program") {
    const message = `${parent.name} is a Task Brief of type ${program["Task Type"]}, not program`;
    throw new BatonError("INVALID_FORM", message, { hint: "give --parent the brief whose Task Type is program" });
  }
  if (program.Approval !== "granted" && values.Approval === "granted") {
    const hint = "leave Approval out, or have it granted in the program's brief first";
    report("Approval", `Approval is granted, but in ${parent.name} it is still pending`, hint);
  }
  values.Approval = program.Approval ?? "pending";
}

function checkBlockers({ values, warnings }: CheckedForm, report: ReportProblem): void {
  const { blockers, nonBlockers, demoted } = demoteIncompleteBlockers(values.Blockers, values["Non-blockers"]);
  Object.assign(values, { Blockers: blockers, "Non-blockers": nonBlockers });
  for (const { title, lacks } of demoted) {
    warnings.push(
      `the blocker "${truncate(title, 60)}" has no ${lacks.join(" or ")}, so it moves to Non-blockers as needs confirmation`,
    );
  }
  if (values.Verdict === "pass" && !isNone(blockers)) {
    const hint = "make the Verdict fail, or move what does not block to Non-blockers";
    report("Verdict", "Verdict is pass, but a blocker stands", hint);
  }
  if (values.Verdict === "fail" && isNone(blockers)) warnings.push("Verdict is fail, but no blocker stands");
}

function invalidFormError(form: Form, { name }: FormSource, found: readonly FormProblem[]): BatonError {
  const problems = found.toSorted((a, b) => a.line - b.line);
  const lines = problems.map(({ line, message }) => `${name}:${line}: ${message}`);
  const [first = "", ...others] = lines;
  const layout = `its fields are ${form.fields.map((field) => field.name).join(", ")}; indent any further lines of a value`;
  const summary = others.length === 0 ? first : `the ${form.title} has ${plural(lines.length, "problem")}`;
  return new BatonError("INVALID_FORM", summary, {
    details: others.length === 0 ? [] : lines,
    hint: [...new Set(problems.map(({ hint }) => hint ?? layout))].join("; "),
    facts: { problems: problems.map(({ line, message }) => ({ line, message })) },
  });
}
