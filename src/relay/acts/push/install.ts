import { type GitLocation, locateGit } from "#git";
import type { Ledger } from "#ledger";
import { findHookFault, installHook, linkToClaim, wasHookInstalled } from "#relay/inputs";
import type { Relay } from "#relay/rules";
import { heldRelays, readHolding } from "#relay/store";
import { realPath } from "#system";

export const HOOK_REMEDY = "`baton hooks install`";

/** Installs the push hook here, and in the copies of the inputs of each claim that this working tree holds. */
export async function installHooks(ledger: Ledger) {
  const { repository, context } = ledger;
  const hooks = [await installHook(repository)];
  for (const relay of await heldRelays(ledger)) {
    for (const { top } of separateCopies(ledger, relay)) {
      await linkToClaim({ context, top }, { top: repository.top, id: relay.id });
      hooks.push(await installHook({ context, top }));
    }
  }
  return hooks;
}

/** What is wrong with the hooks that were installed here, and in the copies of these relays' inputs. */
export async function findHookFaults(ledger: Ledger, relays: readonly Relay[]): Promise<string[]> {
  const copies = relays.flatMap((relay) => separateCopies(ledger, relay));
  const trees = [ledger.repository, ...copies.map((copy) => ({ ...copy, context: ledger.context }))];
  const faults = await Promise.all(trees.filter(wasHookInstalled).map(findHookFault));
  return faults.filter((fault) => fault !== undefined);
}

/** The copies of a relay's inputs that are repositories of their own. */
function separateCopies({ repository }: Ledger, relay: Relay): GitLocation[] {
  return readHolding(repository, relay).copies.flatMap(({ path }) => {
    const copy = locateGit(path);
    return copy?.top === realPath(path) && copy.commonDirectory !== repository.commonDirectory ? copy : [];
  });
}
