import * as v from "valibot";
import { BatonError } from "#system";

// Each list is in the order that beans are sorted by.
export const STATUSES: readonly string[] = ["in-progress", "todo", "draft", "completed", "scrapped"];
export const TYPES: readonly string[] = ["milestone", "epic", "bug", "feature", "task"];
export const PRIORITIES: readonly string[] = ["critical", "high", "normal", "low", "deferred"];

export const CHOICES = { status: STATUSES, type: TYPES, priority: PRIORITIES };

/** Files may hold any value, but Baton writes only those that `beans` accepts. */
export function checkChoice(key: keyof typeof CHOICES, value: string | undefined, code = "VALIDATION_ERROR"): void {
  if (value === undefined || CHOICES[key].includes(value)) return;
  throw new BatonError(code, `invalid ${key} "${value}"`, { hint: `use one of ${CHOICES[key].join(", ")}` });
}

function text(fallback = ""): v.GenericSchema<string | null | undefined, string> {
  return v.pipe(
    v.nullish(v.string("must be text, not a list or a map"), ""),
    v.transform((value) => value || fallback),
  );
}

const list = v.pipe(
  v.nullish(v.union([v.array(v.nullable(v.string())), v.string()], "must be a list of words"), []),
  v.transform((value) => [value].flat().flatMap((item) => item || [])),
);

/** The keys that the `beans` tool knows, in the order in which it writes them. Any status, type or priority is read. */
export const FIELDS = v.object({
  title: text(),
  status: text(),
  type: text("task"),
  priority: text("normal"),
  tags: list,
  created_at: text(),
  updated_at: text(),
  order: text(),
  parent: text(),
  blocking: list,
  blocked_by: list,
});

/** A missing key is empty, except `type` and `priority`, which have defaults. */
export type BeanFields = v.InferOutput<typeof FIELDS>;

export const FIELD_NAMES: readonly string[] = Object.keys(FIELDS.entries);
export const TIME_KEYS = ["created_at", "updated_at"] as const;

export function isClosed(status: string): boolean {
  return status === "completed" || status === "scrapped";
}
