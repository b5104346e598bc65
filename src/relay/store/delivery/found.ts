// The deliveries that this clone last saw on branches. `status` shows them, and `sync` takes them.

import * as v from "valibot";
import { type GitLocation, statePath } from "#git";
import { readDisposableJson, writeJsonFile } from "#system";
import { JournalSchema } from "../journal.ts";

const FoundSchema = v.object({
  journal: JournalSchema,
  /** The branches that have this version of the file. */
  branches: v.array(v.object({ name: v.string(), tip: v.string() })),
  /**
   * Set once `sync` has turned it down, so that it is not tried again until the executor sends more. `after` is the
   * relay's last event at that time, notes aside.
   */
  refusal: v.optional(v.object({ code: v.string(), message: v.string(), after: v.optional(v.string()) })),
});

export type FoundDelivery = v.InferOutput<typeof FoundSchema>;

export function foundDeliveries(location: GitLocation): FoundDelivery[] {
  return readDisposableJson(statePath(location, "deliveries"), v.array(FoundSchema)) ?? [];
}

export function saveFoundDeliveries(location: GitLocation, found: readonly FoundDelivery[]): void {
  if (!Bun.deepEquals(found, foundDeliveries(location))) writeJsonFile(statePath(location, "deliveries"), found);
}
