// Working `--here`: on a branch of the platform's choosing, with no way to publish.

import { CLONED_FROM, git, hasCommit, LOG, openRepository, resolve, standInRemote, tipRef } from "#git";
import { type Ledger, ledgerOf, SUBJECT_TRAILER, wasOnAnyRemote } from "#ledger";
import type { Relay } from "#relay/rules";
import { offline } from "#system";
import { holdsClaim, readHolding } from "../holding.ts";
import { branchesOf, type LocalRelay } from "../load.ts";

type AssignedHere = Pick<LocalRelay, "ledger"> & { relay: Relay };

export function worksHere({ ledger, relay }: AssignedHere): boolean {
  return readHolding(ledger.repository, relay).here === true;
}

/** Whether this working tree claimed `--here`, and has since fetched someone else's claim. */
export function hasLostClaimHere({
  ledger,
  relay,
  history,
}: Pick<LocalRelay, "ledger" | "relay" | "history">): boolean {
  if (relay?.claim === undefined || holdsClaim(ledger.repository, relay)) return false;
  return (
    worksHere({ ledger, relay }) &&
    history.some(({ event, provisional }) => provisional && event.type === "relay.claim")
  );
}

export const LOST_CLAIM_HINT =
  "another checkout claimed it before your claim arrived. Leave the work to its holder, and tell the person who sent you; what you did stays on this branch";

/** Such an executor may still fetch, but whatever it writes is as provisional as offline work. */
export function withoutPublishing<T extends AssignedHere>(local: T): T {
  const { ledger } = local;
  if (!worksHere(local)) return local;
  const context = offline(ledger.context);
  return { ...local, ledger: { ...ledger, context, repository: { ...ledger.repository, context } } };
}

/** Whether this clone has no remote, although the assignment reached it through one. It must then not decide the claim. */
export async function isCutOff({ ledger, relay, unrecorded }: LocalRelay & { relay: Relay }): Promise<boolean> {
  if (ledger.remote !== undefined) return false;
  return unrecorded.some(({ id }) => id === relay.assignment.id) || wasOnAnyRemote(ledger, relay.assignment);
}

/**
 * Gives a clone that is cut off a remote that is never asked, so that it works as any offline clone does. That remote's
 * branches are set to commits which the real one is sure to have.
 */
export async function addStandInRemote({ ledger, relay, events }: LocalRelay & { relay: Relay }): Promise<Ledger> {
  const { repository, context } = ledger;
  const { repo, branch, base } = relay.assignment.payload;
  const search = [...LOG, "-1", "--format=%H", `--grep=^${SUBJECT_TRAILER}: `, "HEAD", "--"];
  const published = (await git(repository, search)) || (await resolve(repository, "HEAD"));
  const start = (await hasCommit(repository, base)) ? base : published;
  const remote = standInRemote(repo);
  const input = branchesOf(events).map(
    (name) => `update ${tipRef(remote, name)} ${name === branch ? published : start}\n`,
  );
  await git(repository, ["update-ref", "--stdin"], { input: input.join("") });
  await git(repository, ["config", CLONED_FROM, repo]);
  return ledgerOf(await openRepository(context));
}
