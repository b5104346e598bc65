// Edits to the trust files. They are only staged: a person's commit on the trust branch is what authorises them.
import { join } from "node:path";
import type * as v from "valibot";
import { git, literal, type Repository, withRepositoryLock } from "#git";
import {
  BatonError,
  decodeText,
  formatTime,
  isInside,
  parseJson,
  readIfPresent,
  realPath,
  shellWord,
  usageError,
  writeJsonFile,
} from "#system";
import { shortActor } from "./actor-id.ts";
import { decodeDid } from "./did.ts";
import {
  DELEGATES_PATH,
  DelegatesSchema,
  type Delegation,
  enrolledKeys,
  enrolments,
  SIGNERS_PATH,
  SignersSchema,
} from "./trust.ts";

/** Returns whether the key is new to the file. */
export function enrolKey(repository: Repository, { actor, did }: { actor: string; did: string }): Promise<boolean> {
  requireDid(did);
  return editTrustFile(repository, SIGNERS_PATH, SignersSchema, (signers) => {
    if (signers.revoked?.[did] !== undefined) {
      throw new BatonError("KEY_REVOKED", `${did} was revoked, and cannot be enrolled again`, {
        hint: `\`baton key init --replace --as ${shellWord(shortActor(actor))}\` makes a new key`,
      });
    }
    if (enrolledKeys({ signers }, actor).includes(did)) return undefined;
    const dids = [...(signers.allowedSigners[actor] ?? []), did];
    return { ...signers, allowedSigners: { ...signers.allowedSigners, [actor]: dids } };
  });
}

/** Only the key's events in `keep` stay valid. Returns the actors that the key belonged to. */
export async function revokeKey(
  repository: Repository,
  { did, keep }: { did: string; keep: string[] },
): Promise<string[]> {
  let actors: string[] = [];
  await editTrustFile(repository, SIGNERS_PATH, SignersSchema, (signers) => {
    actors =
      signers.revoked?.[did]?.actors ?? enrolments({ signers }).flatMap((each) => (each.did === did ? each.actor : []));
    if (actors.length === 0) {
      throw new BatonError("NOT_ENROLLED", `${did} is not in this working tree's ${SIGNERS_PATH}`, {
        hint: "switch to the trust branch and pull; `baton key list` shows the enrolled keys",
      });
    }
    const remaining = Object.entries(signers.allowedSigners)
      .map(([name, dids]) => [name, dids.filter((each) => each !== did)] as const)
      .filter(([, dids]) => dids.length > 0);
    return {
      ...signers,
      allowedSigners: Object.fromEntries(remaining),
      revoked: { ...signers.revoked, [did]: { actors, keep } },
    };
  });
  return actors;
}

interface DelegateOptions {
  agent: string;
  principal: string;
  from?: string;
  until?: string;
  comment?: string;
}

/** Adds a delegation, or updates the principal's one that starts at `from` or, without `from`, has no end. */
export async function delegate(
  repository: Repository,
  { agent, principal, from, until, comment }: DelegateOptions,
): Promise<Delegation & { added: boolean }> {
  const now = formatTime(repository.context.now());
  let window: Delegation = { principal };
  const added = await editTrustFile(repository, DELEGATES_PATH, DelegatesSchema, (file) => {
    const windows = file.delegates[agent] ?? [];
    const same = windows.find(
      (each) => each.principal === principal && (from ? each.validFrom === from : !each.validUntil),
    );
    window = {
      ...same,
      principal,
      validFrom: from ?? same?.validFrom ?? now,
      validUntil: until ?? null,
      comment: comment ?? same?.comment ?? null,
    };
    if (until !== undefined && Date.parse(until) < Date.parse(window.validFrom ?? now)) {
      const message = `the window would end at ${until}, before it begins at ${window.validFrom}`;
      throw usageError(message, "correct --from or --until");
    }
    if (Bun.deepEquals(same, window)) return undefined;
    const changed = same === undefined ? [...windows, window] : windows.map((each) => (each === same ? window : each));
    return { ...file, delegates: { ...file.delegates, [agent]: changed } };
  });
  return { ...window, added };
}

export function requireDid(did: string): void {
  if (decodeDid(did) !== undefined) return;
  throw new BatonError("INVALID_KEY", `"${did}" is not the did:key of an Ed25519 key`, {
    hint: "copy it whole: it begins did:key:z6Mk and has 56 characters",
  });
}

/** `edit` returns undefined where there is nothing to change. */
function editTrustFile<T>(
  repository: Repository,
  path: string,
  schema: v.GenericSchema<unknown, T>,
  edit: (content: T) => T | undefined,
): Promise<boolean> {
  const file = join(repository.top, path);
  return withRepositoryLock(repository, "trust", async () => {
    const linksOutside = [file, join(file, "..")].some((each) => !isInside(repository.top, realPath(each)));
    const { value, problem } = parseJson(decodeText(readIfPresent(file) ?? Buffer.from("{}")), schema);
    if (linksOutside || problem !== undefined) {
      const message = `cannot edit ${path}: ${linksOutside ? "it leads out of the repository" : problem}`;
      throw new BatonError("INVALID_TRUST_FILE", message, { hint: "correct that file, and run the command again" });
    }
    const edited = edit(value);
    if (edited !== undefined) writeJsonFile(file, edited);
    await git(repository, ["add", "--force", "--", literal(path)]);
    return edited !== undefined;
  });
}
