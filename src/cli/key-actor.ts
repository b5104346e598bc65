import { findRepository } from "../git/repository.ts";
import { givenActor } from "../identity/actor.ts";
import { ledgerOf } from "../ledger/ledger.ts";
import { currentActor } from "../relay/acting.ts";
import type { Context } from "../system/context.ts";
import { usageError } from "../system/error.ts";

/** Whose key a command is about: the same actor that would sign here. */
export async function keyActor(context: Context): Promise<string> {
  const given = givenActor(context);
  if (given !== undefined) return given;
  const repository = await findRepository(context);
  if (repository !== undefined) return currentActor(await ledgerOf(repository));
  throw usageError("outside a repository there is no git identity to act as", "say whose key it is with --as EMAIL");
}
