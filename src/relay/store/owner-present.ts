// Proof that the owner is present. An executor often has the owner's git identity and key files, but not the owner's
// terminal or ssh-agent.

import { givenActor, shortActor, signBySsh, signingKey } from "#identity";
import type { NewEvent } from "#ledger";
import { BatonError, type Context, oneLine, shellWord, stop } from "#system";

export interface PresenceCheck {
  owner: string;
  /** A bean whose claim this clone holds. An executor works here then, and `--as` proves nothing. */
  claimHere: string | undefined;
  question: string;
  /** The command line, without `--as`. */
  command: string;
  /** Undefined where there is no terminal to ask at. */
  confirm(question: string): Promise<boolean | undefined>;
}

/** Returns a way to sign if the signature itself is the proof, as one from ssh-agent is. */
export async function requireOwnerPresent(
  context: Context,
  { owner, claimHere, question, command, confirm }: PresenceCheck,
): Promise<NewEvent["sign"]> {
  const name = shortActor(owner);
  const isNamed = givenActor(context) !== undefined;
  if (isNamed && claimHere === undefined) return undefined;
  const agreed = await confirm(oneLine(question));
  if (agreed === true) return undefined;
  if (agreed === false)
    throw stop("DECLINED", "you did not confirm, so nothing was recorded", {
      hint: "run it again if you change your mind",
    });
  if (claimHere === undefined) {
    throw stop("CONFIRMATION_NEEDED", "git's identity alone does not show that the owner is here", {
      hint: `if you are the owner, run \`${command} --as ${shellWord(name)}\`, or run this at a terminal`,
    });
  }
  const refusal = stop(
    "CONFIRMATION_NEEDED",
    `this repository holds the claim on ${claimHere}, so the owner needs a terminal or a key in ssh-agent here`,
    { hint: `leave it to ${name}, who can do it at a terminal here, or from another clone` },
  );
  const key = signingKey(context, owner);
  if (!isNamed || key?.ssh === undefined) throw refusal;
  return (message) =>
    signBySsh(context, key, { message, agentOnly: true }).catch((error: unknown) =>
      Promise.reject(error instanceof BatonError ? refusal : error),
    );
}
