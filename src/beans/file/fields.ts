import * as v from "valibot";

// Each list is in the order that beans are sorted by.
export const STATUSES: readonly string[] = ["in-progress", "todo", "draft", "completed", "scrapped"];
export const TYPES: readonly string[] = ["milestone", "epic", "bug", "feature", "task"];
export const PRIORITIES: readonly string[] = ["critical", "high", "normal", "low", "deferred"];

function text(absent = ""): v.GenericSchema<string | null | undefined, string> {
  return v.pipe(
    v.nullish(v.string("must be text, not a list or a map"), ""),
    v.transform((value) => value || absent),
  );
}

const list = v.pipe(
  v.nullish(v.union([v.array(v.nullable(v.string())), v.string()], "must be a list of words"), []),
  v.transform((value) => [value].flat().flatMap((item) => (item ? [item] : []))),
);

/** The keys that `beans` knows, in the order in which it writes them. Values are not held to the lists above. */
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

/** What is absent is empty, except `type` and `priority`, which have their defaults. */
export type BeanFields = v.InferOutput<typeof FIELDS>;

export const FIELD_NAMES: readonly string[] = Object.keys(FIELDS.entries);

export function isClosed(status: string): boolean {
  return status === "completed" || status === "scrapped";
}
