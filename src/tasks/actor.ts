// Who is acting, for every command outside the relay. `--as` and the actor variables always win.

import { findRepository } from "#git";
import { givenActor } from "#identity";
import { type Ledger, ledgerOf } from "#ledger";
import type { Relay } from "#relay/rules";
import { currentActor, holdsClaim } from "#relay/store";
import { type Context, usageError } from "#system";

// Without those, the actor is the holder of a claim that was made in this working tree, or else the agent that runs the
// command, or git's user.
export { currentActor };

/** The actor whose key a command is about. Keys belong to the machine, so this also works outside a repository. */
export async function keyOwner(context: Context): Promise<string> {
  const given = givenActor(context);
  if (given !== undefined) return given;
  const repository = await findRepository(context);
  if (repository !== undefined) return currentActor(await ledgerOf(repository));
  throw usageError("outside a repository there is no git identity to act as", "say whose key it is with --as EMAIL");
}

/** Whether the caller holds the relay's claim: it was made in this working tree, or the caller names its holder. */
export function isHolder(ledger: Ledger, relay: Relay): boolean {
  return holdsClaim(ledger.repository, relay) || givenActor(ledger.context) === relay.claim?.actor;
}
