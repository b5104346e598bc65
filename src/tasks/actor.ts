// Who is acting, for every command outside the relay. `--as` and the actor variables always win.
import { findRepository } from "../git/repository.ts";
import { givenActor } from "../identity/actor.ts";
import { ledgerOf } from "../ledger/ledger.ts";
import { currentActor } from "../relay/store/actor.ts";
import type { Context } from "../system/context.ts";
import { usageError } from "../system/error.ts";

// Otherwise it is the holder of a claim that was made in this working tree, and failing that, git's user.
export { currentActor };

/** The actor whose key a command is about. Keys belong to the machine, so this also works outside a repository. */
export async function keyOwner(context: Context): Promise<string> {
  const given = givenActor(context);
  if (given !== undefined) return given;
  const repository = await findRepository(context);
  if (repository !== undefined) return currentActor(await ledgerOf(repository));
  throw usageError("outside a repository there is no git identity to act as", "say whose key it is with --as EMAIL");
}
