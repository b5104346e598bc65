import * as v from "valibot";
import { findRepository } from "../git/repository.ts";
import { givenActor } from "../identity/actor.ts";
import { shortActor } from "../identity/actor-id.ts";
import { DEFAULT_KEY, findKey, type Key } from "../identity/keys.ts";
import { signingKey } from "../identity/signer.ts";
import { ledgerOf } from "../ledger/ledger.ts";
import { currentActor } from "../relay/store/actor.ts";
import type { Context } from "../system/context.ts";
import { BatonError, usageError } from "../system/error.ts";
import { shellWord } from "../system/text.ts";
import { option } from "./args/command.ts";

/** Whose key a command is about: the same actor that would sign here. */
export async function keyActor(context: Context): Promise<string> {
  const given = givenActor(context);
  if (given !== undefined) return given;
  const repository = await findRepository(context);
  if (repository !== undefined) return currentActor(await ledgerOf(repository));
  throw usageError("outside a repository there is no git identity to act as", "say whose key it is with --as EMAIL");
}

export const keyName = v.pipe(
  v.string(),
  v.regex(/^[a-z0-9][a-z0-9_-]{0,39}$/, "is not up to 40 of a-z, 0-9, - and _"),
);
export const KEY_NAME = option("Keep it as a second key, which signs only with --sign-key NAME", {
  value: "NAME",
  read: keyName,
});

export function requireKey(context: Context, actor: string, name = DEFAULT_KEY): Key {
  const key = name === DEFAULT_KEY ? signingKey(context, actor) : findKey(context, actor, name);
  const named = name === DEFAULT_KEY ? "" : ` --name ${name}`;
  if (key !== undefined) return key;
  throw new BatonError("NO_KEY", `${shortActor(actor)} has no key${named && ` "${name}"`} on this machine`, {
    hint: `\`baton key init --as ${shellWord(shortActor(actor))}${named}\` makes one`,
  });
}

/** Where a key's secret is. */
export function custodyOf(context: Context, key: Key): "ssh" | "environment" | "file" {
  if (key.ssh !== undefined) return "ssh";
  return findKey(context, key.actor, key.name)?.did === key.did ? "file" : "environment";
}

export function newKeyText(
  lead: string,
  made: { actor: string; name: string; did: string; replaced: string | undefined },
): string {
  const name = shortActor(made.actor);
  return [
    `${lead} ${made.did} for ${name}.`,
    ...(made.replaced ? [`The earlier key is kept as ${made.replaced}.`] : []),
    `Next: \`baton key enroll${made.name === DEFAULT_KEY ? "" : ` ${made.name}`} --as ${shellWord(name)}\``,
  ].join("\n");
}
