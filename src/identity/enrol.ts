// Edits to the trust files. They are staged and no more: a person's commit on the trust branch is what authorises them.
import { join } from "node:path";
import type * as v from "valibot";
import type { Repository } from "../git/repository.ts";
import { git, literal } from "../git/run.ts";
import { BatonError } from "../system/error.ts";
import { isInside, readIfPresent, realPath } from "../system/files.ts";
import { parseJson, writeJsonFile } from "../system/json.ts";
import { withLock } from "../system/lock.ts";
import { decodeText } from "../system/text.ts";
import { publicKeyOf } from "./did.ts";
import { enrolledKeys, SIGNERS_PATH, SignersSchema } from "./trust.ts";

/** Returns whether the key is new to the file. */
export function enrolKey(repository: Repository, { actor, did }: { actor: string; did: string }): Promise<boolean> {
  requireDid(did);
  return editTrustFile(repository, { path: SIGNERS_PATH, schema: SignersSchema }, (signers) => {
    if (enrolledKeys({ signers }, actor).includes(did)) return undefined;
    return {
      ...signers,
      allowedSigners: { ...signers.allowedSigners, [actor]: [...(signers.allowedSigners[actor] ?? []), did] },
    };
  });
}

export function requireDid(did: string): void {
  if (publicKeyOf(did) !== undefined) return;
  throw new BatonError("INVALID_KEY", `"${did}" is not the did:key of an Ed25519 key`, {
    hint: "copy it whole: it begins did:key:z6Mk and has 56 characters",
  });
}

/** `edit` returns undefined where there is nothing to change. */
function editTrustFile<T>(
  repository: Repository,
  { path, schema }: { path: string; schema: v.GenericSchema<unknown, T> },
  edit: (content: T) => T | undefined,
): Promise<boolean> {
  const file = join(repository.top, path);
  return withLock(join(repository.gitDirectory, "baton/trust.lock"), async () => {
    const linked = [file, join(file, "..")].some((each) => !isInside(repository.top, realPath(each)));
    const { value, problem } = parseJson(decodeText(readIfPresent(file) ?? Buffer.from("{}")), schema);
    if (linked || problem !== undefined) {
      throw new BatonError(
        "INVALID_TRUST_FILE",
        `cannot edit ${path}: ${linked ? "it leads out of the repository" : problem}`,
        {
          hint: "correct that file, and run the command again",
        },
      );
    }
    const edited = edit(value);
    if (edited !== undefined) writeJsonFile(file, edited);
    await git(repository, ["add", "--force", "--", literal(path)]);
    return edited !== undefined;
  });
}
