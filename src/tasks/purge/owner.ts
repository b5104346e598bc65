// Making sure that whoever purges is an owner, has an enrolled key, and is present.

import { workingTrees } from "#git";
import { defaultActor, enrolledKeys, expandActor, givenActor, isAgent, shortActor, signingKey } from "#identity";
import { knownTrust, type Ledger, type PurgeSigner } from "#ledger";
import { heldRelays, requireOwnerPresent } from "#relay/store";
import { shellWord, stop } from "#system";

export interface OwnerCheck {
  /** The owner of the relay that the event belongs to, if it belongs to one. */
  relayOwner: string | undefined;
  /** What is about to be purged, for the question at a terminal. */
  what: string;
  /** The command line, without `--as`. */
  command: string;
  confirm(question: string): Promise<boolean | undefined>;
}

export async function requirePurgingOwner(ledger: Ledger, check: OwnerCheck): Promise<Omit<PurgeSigner, "why">> {
  const { context, repository } = ledger;
  const actor = givenActor(context) ?? defaultActor(repository);
  const configured = repository.config.assign.owner;
  const owner = check.relayOwner ?? (typeof configured === "string" ? expandActor(configured) : undefined);
  if (isAgent(actor) || (owner ?? actor) !== actor) {
    const who = owner ? `the owner, ${shortActor(owner)},` : "a person with an enrolled key";
    throw stop("NOT_YOUR_ROLE", `only ${who} can purge ${check.what}, and you are acting as ${shortActor(actor)}`, {
      hint: "give that person this command, and rotate the secret now",
    });
  }
  const { branch, trust } = await knownTrust(ledger);
  const key = signingKey(context, actor);
  if (key === undefined || !enrolledKeys(trust, actor).includes(key.did)) {
    const problem = key ? `${key.did} is not enrolled${branch ? ` on ${branch}` : ""}` : "this machine has none";
    throw stop("NOT_SIGNED", `a purge needs an enrolled key of ${shortActor(actor)}, and ${problem}`, {
      hint: `run \`baton key ${key ? "enroll" : "init"} --as ${shellWord(shortActor(actor))}\` and do what it says, and then purge again`,
    });
  }
  const held = await Promise.all(workingTrees(repository).map((tree) => heldRelays(ledger, tree)));
  const sign = await requireOwnerPresent(context, {
    owner: actor,
    claimHere: held.flat()[0]?.id,
    question: `As ${shortActor(actor)}, purge ${check.what}? That cannot be undone.`,
    command: check.command,
    confirm: check.confirm,
  });
  return { actor, sign };
}
