import { locateGit } from "../../../git/locate.ts";
import { openLedger } from "../../../ledger/ledger.ts";
import { linkToClaim } from "../../../relay/acts/push/input-clone.ts";
import { installHook } from "../../../relay/acts/push/install-hook.ts";
import { heldRelays } from "../../../relay/store/actor.ts";
import { readHolding } from "../../../relay/store/holding.ts";
import { realPath } from "../../../system/disk/files.ts";
import { command } from "../../args/command.ts";

export default command({
  meta: { description: "Make a plain `git push` obey the limits of the claim that is held here" },
  details:
    "It also installs the hook in the copies of that claim's inputs. Existing hooks still run. With no claim, the hook lets every push through.",
  args: {},
  examples: ["baton hooks install"],
  async run(_args, context) {
    const ledger = await openLedger(context);
    const { repository } = ledger;
    const hooks = [await installHook(repository)];
    for (const relay of await heldRelays(ledger)) {
      for (const top of readHolding(repository, relay).copies.map(({ path }) => realPath(path))) {
        const copy = locateGit(top);
        if (copy?.top !== top || copy.commonDirectory === repository.commonDirectory) continue;
        await linkToClaim({ context, top }, { top: repository.top, id: relay.id });
        hooks.push(await installHook({ context, top }));
      }
    }
    return { hooks };
  },
  render: ({ hooks }) =>
    hooks.map(({ path, kept }) => `Installed ${path}${kept ? `, which then runs ${kept}` : ""}`).join("\n"),
});
