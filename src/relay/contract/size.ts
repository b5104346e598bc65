import type { BeanDocument } from "#beans";
import { BatonError } from "#system";

/** Each step of a relay reads and rewrites the whole bean, and `claim` prints it to the executor. */
const MAX_ASSIGNED_BYTES = 1024 * 1024;

/** Why the bean is too large to be assigned, if it is. A larger one that is already assigned can still be finished. */
export function oversizeError({ name, bytes }: BeanDocument): BatonError | undefined {
  if (bytes.length <= MAX_ASSIGNED_BYTES) return undefined;
  return new BatonError("TOO_LONG", `${name}: ${bytes.length} bytes is over the limit of 1 MiB for assigning a bean`, {
    hint: "commit the bulk of the text as a file outside the store, and name that file in the bean",
  });
}
