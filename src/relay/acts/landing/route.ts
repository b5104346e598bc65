// How a verified bean can reach its target from this clone, so that no command names a step that is known to fail.
import { existsSync } from "node:fs";
import { forgeOfRemote } from "#forge";
import { shortId, statePath } from "#git";
import type { Ledger } from "#ledger";
import type { SyncedRelay } from "#relay/store";
import { type CommandWord, encodeName, oneLine, removePath, writeAtomically } from "#system";
import { lastProposal } from "./proposal.ts";

export interface MergeStep {
  why: string;
  commands: CommandWord[][];
}

/** Looking for a token may run `gh`, so one command does it once. */
const tokenChecks = new WeakMap<Ledger, Promise<boolean>>();

export function hasForgeToken(ledger: Ledger): Promise<boolean> {
  const { context, remote } = ledger;
  if (remote === undefined) return Promise.resolve(false);
  const check = tokenChecks.get(ledger) ?? forgeOfRemote(context, remote.url).then(Boolean);
  tokenChecks.set(ledger, check);
  return check;
}

/** A refused push or `--pr` sets it for the next beans with that target, and a push that is taken clears it. */
export function rememberRoute(ledger: Ledger, target: string, route: "forge" | "push"): void {
  if (route === "push") removePath(markPath(ledger, target), { force: true });
  else if (ledger.remote) writeAtomically(markPath(ledger, target), target);
}

export function landsOnForge({ ledger, relay }: SyncedRelay): boolean {
  return relay.contract.into !== undefined && existsSync(markPath(ledger, relay.contract.into));
}

/** The verdict names the commit that was checked, and is itself a later commit, which the merge has to include. */
export function mergeByHand({ relay, branch, tip }: SyncedRelay): string {
  const which = tip ? ` (its tip, ${shortId(tip)}, is the checked work plus the verdict)` : "";
  return oneLine(`${branch} into ${relay.contract.into} on the forge${which}`);
}

/** The step for a verified bean whose merge is checked. `isGuarded` is set if only a person may merge it. */
export async function mergeStep(synced: SyncedRelay, { isGuarded }: { isGuarded: boolean }): Promise<MergeStep> {
  const { ledger, id, relay } = synced;
  const { url, refused } = lastProposal(synced) ?? {};
  if (url) return { why: oneLine(`merge this: ${url}`), commands: [] };
  const hasToken = await hasForgeToken(ledger);
  if (refused || isGuarded || landsOnForge(synced))
    return { why: `merge this: ${mergeByHand(synced)}`, commands: hasToken ? [["land", id, "--pr"]] : [] };
  const otherwise = hasToken ? "add --pr" : `merge ${mergeByHand(synced)}`;
  const ifProtected = ledger.remote ? `, or where ${relay.contract.into} is protected, ${otherwise}` : "";
  return { why: `merge this: land it${ifProtected}`, commands: [["land", id]] };
}

function markPath({ repository }: Ledger, target: string): string {
  return statePath(repository, "forge-targets", encodeName(target));
}
