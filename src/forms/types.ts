// The five forms: their fields in order, and the names of their files.
export const FORM_TYPES = ["task-brief", "checkpoint", "completion", "review-verdict", "test-verdict"] as const;
export type FormType = (typeof FORM_TYPES)[number];

export interface FormField {
  name: string;
  aliases?: readonly string[];
  values?: readonly string[];
  /** Makes the field optional, unless the named field has one of these values. */
  requiredWhen?: readonly [field: string, ...values: string[]];
}

export interface Form {
  title: string;
  /** What follows the slug in a file's name. A checkpoint's number comes after it. */
  suffix: string;
  fields: readonly FormField[];
}

/** Each value, by the name of its field. */
export type FormValues = Record<string, string>;

/** A `requiredWhen` that never holds. */
const NEVER = [""] as const;

function freeTextFields(...names: string[]): FormField[] {
  return names.map((name) => ({ name }));
}

export const FORMS: Readonly<Record<FormType, Form>> = {
  "task-brief": {
    title: "Task Brief",
    suffix: "",
    fields: [
      { name: "Task Type", values: ["change", "review", "design", "program"] },
      ...freeTextFields("Goal", "Scope", "Out of Scope", "Context", "Constraints"),
      { name: "Approval", values: ["pending", "granted"], requiredWhen: ["Task Type", "program"] },
      { name: "Proposed Design", requiredWhen: ["Task Type", "design"] },
      { name: "Acceptance Criteria" },
      { name: "Risks/Assumptions", aliases: ["Risks", "Risks and Assumptions"] },
      { name: "Review Context", requiredWhen: ["Task Type", "review"] },
      { name: "Required Tests" },
      { name: "Dependencies", requiredWhen: NEVER },
    ],
  },
  checkpoint: {
    title: "Checkpoint",
    suffix: "-checkpoint",
    fields: [
      { name: "Status", values: ["in_progress", "blocked"] },
      ...freeTextFields("Progress", "Decisions"),
      {
        name: "Blockers / Questions",
        aliases: ["Blockers", "Questions", "Blockers and Questions"],
        requiredWhen: ["Status", "blocked"],
      },
      { name: "Next" },
    ],
  },
  completion: {
    title: "Completion",
    suffix: "-completion",
    fields: [
      ...freeTextFields("Summary", "Files Touched"),
      { name: "Tests Written/Updated", aliases: ["Tests Written", "Tests Written or Updated"] },
      { name: "Tests Run" },
      { name: "Behavior Changes", aliases: ["Behaviour Changes"] },
      { name: "Risks/Tradeoffs", aliases: ["Risks", "Risks and Tradeoffs"] },
      { name: "Follow-ups" },
    ],
  },
  "review-verdict": {
    title: "Review Verdict",
    suffix: "-review",
    fields: [{ name: "Verdict", values: ["pass", "fail"] }, ...freeTextFields("Blockers", "Non-blockers", "Tags")],
  },
  "test-verdict": {
    title: "Test Verdict",
    suffix: "-test",
    fields: [
      { name: "Verdict", values: ["pass", "fail", "partial"] },
      ...freeTextFields("Evidence", "Coverage"),
      { name: "Failures", requiredWhen: ["Verdict", "fail"] },
      { name: "Env/Scope", aliases: ["Environment/Scope", "Env"] },
    ],
  },
};

/** Drops letter case, punctuation and any remark in parentheses, so that names can be compared. */
export function normalizeName(written: string): string {
  return written
    .replace(/\(.*/s, "")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

export function findField({ fields }: Form, written: string): FormField | undefined {
  return fields.find(({ name, aliases = [] }) =>
    [name, ...aliases].some((each) => normalizeName(each) === normalizeName(written)),
  );
}

const NONE =
  /^(?:[-*•] +)?[*_(]{0,8}(?:(?:none|nothing|no (?:blockers|non-blockers|blocking issues|issues|findings|failures))(?: (?:recorded|found|identified|noted|observed|remaining|so far|to report))?|0(?: failed| failures)?|n\/a|\[\]|)[*_).]*$/i;

/** Whether a value is empty, or one of the usual ways to say "none". */
export function isNone(value = ""): boolean {
  return NONE.test(value.trim());
}
