// The five forms: their fields in order, and the names of their files.
export const FORM_TYPES = ["task-brief", "checkpoint", "completion", "review-verdict", "test-verdict"] as const;
export type FormType = (typeof FORM_TYPES)[number];

export interface FormField {
  name: string;
  also?: readonly string[];
  values?: readonly string[];
  /** For a field that is not always required: the other field, and its values that call for this one. */
  when?: readonly [field: string, ...values: string[]];
}

export interface Form {
  title: string;
  /** What follows the slug in a file's name. A checkpoint's number comes after it. */
  suffix: string;
  fields: readonly FormField[];
}

/** By the field's name. */
export type FormValues = Record<string, string>;

const NEVER = [""] as const;

function plain(...names: string[]): FormField[] {
  return names.map((name) => ({ name }));
}

export const FORMS: Readonly<Record<FormType, Form>> = {
  "task-brief": {
    title: "Task Brief",
    suffix: "",
    fields: [
      { name: "Task Type", values: ["change", "review", "design", "program"] },
      ...plain("Goal", "Scope", "Out of Scope", "Context", "Constraints"),
      { name: "Approval", values: ["pending", "granted"], when: ["Task Type", "program"] },
      { name: "Proposed Design", when: ["Task Type", "design"] },
      { name: "Acceptance Criteria" },
      { name: "Risks/Assumptions", also: ["Risks", "Risks and Assumptions"] },
      { name: "Review Context", when: ["Task Type", "review"] },
      { name: "Required Tests" },
      { name: "Dependencies", when: NEVER },
    ],
  },
  checkpoint: {
    title: "Checkpoint",
    suffix: "-checkpoint",
    fields: [
      { name: "Status", values: ["in_progress", "blocked"] },
      ...plain("Progress", "Decisions"),
      {
        name: "Blockers / Questions",
        also: ["Blockers", "Questions", "Blockers and Questions"],
        when: ["Status", "blocked"],
      },
      { name: "Next" },
    ],
  },
  completion: {
    title: "Completion",
    suffix: "-completion",
    fields: [
      ...plain("Summary", "Files Touched"),
      { name: "Tests Written/Updated", also: ["Tests Written", "Tests Written or Updated"] },
      { name: "Tests Run" },
      { name: "Behavior Changes", also: ["Behaviour Changes"] },
      { name: "Risks/Tradeoffs", also: ["Risks", "Risks and Tradeoffs"] },
      { name: "Follow-ups" },
    ],
  },
  "review-verdict": {
    title: "Review Verdict",
    suffix: "-review",
    fields: [{ name: "Verdict", values: ["pass", "fail"] }, ...plain("Blockers", "Non-blockers", "Tags")],
  },
  "test-verdict": {
    title: "Test Verdict",
    suffix: "-test",
    fields: [
      { name: "Verdict", values: ["pass", "fail", "partial"] },
      ...plain("Evidence", "Coverage"),
      { name: "Failures", when: ["Verdict", "fail"] },
      { name: "Env/Scope", also: ["Environment/Scope", "Env"] },
    ],
  },
};

/** Letter case, punctuation and a remark in brackets make no difference to a name. */
export function plainName(written: string): string {
  return written
    .replace(/\(.*/s, "")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

export function fieldNamed({ fields }: Form, written: string): FormField | undefined {
  return fields.find(({ name, also = [] }) => [name, ...also].some((each) => plainName(each) === plainName(written)));
}

export function isNone(value: string | undefined): boolean {
  return /^(?:[-*•] +)?[*_(]{0,8}(?:(?:none|nothing|no (?:blockers|non-blockers|blocking issues|issues|findings|failures))(?: (?:recorded|found|identified|noted|observed|remaining|so far|to report))?|0(?: failed| failures)?|n\/a|\[\]|)[*_).]*$/i.test(
    value?.trim() ?? "",
  );
}
