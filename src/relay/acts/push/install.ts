import { locateGit } from "#git";
import type { Ledger } from "#ledger";
import { installHook, linkToClaim } from "#relay/inputs";
import { heldRelays, readHolding } from "#relay/store";
import { realPath } from "#system";

/** Installs the push hook here, and in the copies of the inputs of each claim that this working tree holds. */
export async function installHooks(ledger: Ledger) {
  const { repository, context } = ledger;
  const hooks = [await installHook(repository)];
  for (const relay of await heldRelays(ledger)) {
    for (const top of readHolding(repository, relay).copies.map(({ path }) => realPath(path))) {
      const copy = locateGit(top);
      if (copy?.top !== top || copy.commonDirectory === repository.commonDirectory) continue;
      await linkToClaim({ context, top }, { top: repository.top, id: relay.id });
      hooks.push(await installHook({ context, top }));
    }
  }
  return hooks;
}
