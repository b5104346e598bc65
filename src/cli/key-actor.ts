import { findRepository } from "../git/repository.ts";
import { givenActor } from "../identity/actor.ts";
import { shortActor } from "../identity/actor-id.ts";
import { findKey, type Key } from "../identity/keys.ts";
import { signingKey } from "../identity/signer.ts";
import { ledgerOf } from "../ledger/ledger.ts";
import { currentActor } from "../relay/acting.ts";
import type { Context } from "../system/context.ts";
import { BatonError, usageError } from "../system/error.ts";
import { shellWord } from "../system/text.ts";

/** Whose key a command is about: the same actor that would sign here. */
export async function keyActor(context: Context): Promise<string> {
  const given = givenActor(context);
  if (given !== undefined) return given;
  const repository = await findRepository(context);
  if (repository !== undefined) return currentActor(await ledgerOf(repository));
  throw usageError("outside a repository there is no git identity to act as", "say whose key it is with --as EMAIL");
}

export function requireKey(context: Context, actor: string): Key {
  const key = signingKey(context, actor);
  if (key !== undefined) return key;
  throw new BatonError("NO_KEY", `${shortActor(actor)} has no key on this machine`, {
    hint: `\`baton key init --as ${shellWord(shortActor(actor))}\` makes one`,
  });
}

/** Where a key's secret is. */
export function custodyOf(context: Context, key: Key): "ssh" | "environment" | "file" {
  if (key.ssh !== undefined) return "ssh";
  return findKey(context, key.actor)?.did === key.did ? "file" : "environment";
}

export function newKeyText(lead: string, made: { actor: string; did: string; replaced: string | undefined }): string {
  const name = shortActor(made.actor);
  return [
    `${lead} ${made.did} for ${name}.`,
    ...(made.replaced ? [`The earlier key is kept as ${made.replaced}.`] : []),
    `Next: \`baton key enroll --as ${shellWord(name)}\``,
  ].join("\n");
}
