import { BatonError } from "../system/error.ts";
import { PRIORITIES, STATUSES, TYPES } from "./file/fields.ts";

export const CHOICES = { status: STATUSES, type: TYPES, priority: PRIORITIES };

/** Files may hold any value, but Baton writes only those that `beans` accepts. */
export function checkChoice(key: keyof typeof CHOICES, value: string | undefined, code = "VALIDATION_ERROR"): void {
  if (value === undefined || CHOICES[key].includes(value)) return;
  throw new BatonError(code, `invalid ${key} "${value}"`, { hint: `use one of ${CHOICES[key].join(", ")}` });
}
