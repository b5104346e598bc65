// What a bundle holds, as one file in a commit of its own. All of it is data from another machine.
import * as v from "valibot";
import { isRemoteUrl } from "#git";
import { ObjectId, RefName, Time } from "#ledger";
import { JournalSchema } from "#relay/store";

export const MANIFEST_REF = "refs/baton-bundle/manifest";
export const MANIFEST_FILE = "manifest.json";

export const ManifestSchema = v.object({
  v: v.literal(1),
  /** The repository's name, such as `acme/demo`. */
  repo: v.string(),
  made_at: Time,
  default_branch: v.optional(RefName),
  ledger: v.optional(ObjectId),
  /** The branches as the remote had them, without unpushed commits. */
  branches: v.array(v.object({ name: RefName, commit: ObjectId })),
  snapshots: v.array(ObjectId),
  inputs: v.array(
    v.object({
      url: v.pipe(
        v.string(),
        v.check((url) => url === "" || isRemoteUrl(url), "is not a URL"),
      ),
      ref: RefName,
      commit: ObjectId,
    }),
  ),
  /** What was done offline. The commits that it names are in the bundle too. */
  journals: v.array(JournalSchema),
});

export type Manifest = v.InferOutput<typeof ManifestSchema>;
