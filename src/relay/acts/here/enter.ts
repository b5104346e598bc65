// What `claim --here` does in place of switching to the handed branch.

import {
  commitTree,
  currentBranch,
  deepenUntil,
  gitErrorLines,
  hasStandInRemote,
  mergeBase,
  mergeCommits,
  moveCheckout,
  recordIgnored,
  resolve,
  treeLabel,
} from "#git";
import { shortActor } from "#identity";
import { type Ledger, withLocalLock } from "#ledger";
import { IN_PLACE } from "#relay/contract";
import { checkAddress, isHanded } from "#relay/inputs";
import { allowsPush, counted, lineOf, sinceAssignment } from "#relay/rules";
import {
  addStandInRemote,
  branchesOf,
  DEFAULT_EXECUTOR,
  deliveryPath,
  isCutOff,
  markIdsRead,
  type OpenOptions,
  openRelay,
  ownJournal,
  presumedExecutor,
  readDelivery,
  type SyncedRelay,
  saveJournal,
  tellCoordinator,
  tipOf,
  undeliveredEvents,
  updateHolding,
  worksHere,
} from "#relay/store";
import { oneLine, stop, usageError } from "#system";

const EARLIER_LINES = ["relay.report", "relay.progress", "relay.note", "relay.changes"];

/** The relay as an executor must see it. A clone that is cut off from its remote works `--here` without being asked. */
export async function enterHereIfNeeded(
  opened: SyncedRelay,
  { here = false, ...options }: OpenOptions & { here?: boolean | undefined },
): Promise<SyncedRelay> {
  const { ledger, id } = opened;
  const isNewlyCutOff = await isCutOff(opened);
  const hasNoRemote = isNewlyCutOff || hasStandInRemote(ledger.repository);
  if ((!here && !hasNoRemote) || worksHere(opened)) return opened;
  if (ledger.remote === undefined && !isNewlyCutOff)
    throw usageError(`${id} was assigned in this very repository, so it needs no delivery`, "leave out --here");
  if (hasNoRemote && !here)
    ledger.context.progress.say(
      `This clone has no remote, but ${id} was assigned through one. So you work as with --here.`,
    );
  const own = isNewlyCutOff ? await addStandInRemote(opened) : ledger;
  const synced = isNewlyCutOff ? await openRelay(own, id, { ...options, allowStale: true }) : opened;
  requireDeliverable(synced);
  await updateHolding(own, synced.relay, () => ({ here: true }));
  if (!(await resumeEarlierSession(synced))) return synced;
  const resumed = await openRelay(own, id, { ...options, allowStale: true });
  showEarlierLines(resumed);
  return resumed;
}

/** A new sandbox has seen neither what its executor asked, nor the answer. */
function showEarlierLines(synced: SyncedRelay): void {
  const lines = sinceAssignment(synced).filter(({ type }) => EARLIER_LINES.includes(type));
  if (lines.length === 0) return;
  const text = lines.map((event) => `  ${oneLine(lineOf(synced.id, event))} (from ${shortActor(event.actor)})`);
  synced.ledger.context.progress.say(["You go on from an earlier session. Act on what was said:", ...text].join("\n"));
  const shown = lines.map(({ id }) => id);
  markIdsRead(synced, presumedExecutor(synced), shown);
}

/** A delivery carries the files of one branch, and nothing else. */
function requireDeliverable(synced: SyncedRelay): void {
  const { id, relay, branch } = synced;
  const { check_on } = relay.contract;
  if (
    check_on !== IN_PLACE &&
    isHanded(synced, checkAddress(synced)) &&
    allowsPush(relay.contract, { url: "", ref: branch })
  )
    return;
  throw stop("NOT_DELIVERABLE", `the work on ${id} does not go to its handed branch, so --here cannot deliver it`, {
    hint: `it needs an executor that can push; ${tellCoordinator(relay)}`,
  });
}

/** A platform may start each turn in a new sandbox, which has the earlier turns' files but not their `.git`. */
async function resumeEarlierSession(synced: SyncedRelay): Promise<boolean> {
  const { ledger, id, relay } = synced;
  const { repository } = ledger;
  const actor = presumedExecutor(synced);
  const journal = ownJournal(repository, id)
    ? undefined
    : await readDelivery(repository, id, `HEAD:${deliveryPath(id)}`);
  // Work that was sent back or answered needs an executor again, and the first one's sandbox may be gone.
  const isCalledFor = relay.changes !== undefined || counted(synced).at(-1)?.type === "relay.note";
  const sentBack = isCalledFor && relay.claim?.payload.here && actor !== DEFAULT_EXECUTOR ? [relay.claim] : [];
  const events = undeliveredEvents(journal);
  const claim = [...events, ...sentBack].findLast((event) => event.type === "relay.claim");
  if (claim?.actor !== actor || claim.payload.assignment !== relay.assignment.id) return false;
  if (journal && events.includes(claim))
    await withLocalLock(ledger, (lock) => saveJournal(lock, { journal, tree: treeLabel(repository) }));
  await updateHolding(ledger, relay, ({ claims }) => ({ claims: [...claims, claim.payload.claim] }));
  return true;
}

/** Brings the handed branch into the current one, and the target too if the bean had to wait for work there. */
export async function mergeHandedBranch({ relay, branch, events }: SyncedRelay, ledger: Ledger): Promise<void> {
  const { into } = relay.contract;
  await recordIgnored(ledger.repository);
  for (const name of into && relay.assignment.payload.links?.blockers.length ? [branch, into] : [branch])
    await mergeIntoHead(ledger, name, branchesOf(events).toReversed());
}

/** In a shallow clone, HEAD is taken to come from one of `related`. */
async function mergeIntoHead(ledger: Ledger, branch: string, related: readonly string[]): Promise<void> {
  const { repository, remote, context } = ledger;
  const [ours, theirs] = [await resolve(repository, "HEAD"), await tipOf(ledger, branch)];
  if (ours === undefined || theirs === undefined) return;
  const findBase = (): Promise<string | undefined> => mergeBase(repository, ours, theirs);
  for (const name of related)
    if (remote && !context.settings.offline)
      await deepenUntil(repository, { remote, branch: name }, async () => (await findBase()) !== undefined);
  const base = await findBase();
  if (base === theirs) return;
  const current = (await currentBranch(repository)) ?? "HEAD";
  const merged =
    base === undefined || base === ours ? undefined : await mergeCommits(repository, { base, ours, theirs });
  if (base === undefined || merged?.conflicts.length) {
    throw stop("CONFLICT", `${branch} cannot be merged into ${current} without conflicts`, {
      details: merged?.conflicts ?? ["the two have no history in common"],
      hint: `start this session from the branch ${branch}; or run \`git merge ${theirs}\`, resolve that, and claim again`,
    });
  }
  const plan = { parents: [ours, theirs], message: `Merge ${branch} into ${current}`, onBranch: true };
  const commit = merged ? await commitTree(repository, merged.tree, plan) : theirs;
  const args = [
    "merge",
    "--quiet",
    "--no-overwrite-ignore",
    "--ff-only",
    "--no-autostash",
    "--no-verify-signatures",
    commit,
  ];
  const result = await moveCheckout(repository, commit, args);
  if ((await resolve(repository, "HEAD")) === commit) return context.progress.say(`Merged ${branch} into ${current}.`);
  throw stop("LOCAL_WORK", `cannot merge ${branch} into ${current} without losing work`, {
    details: gitErrorLines(result),
    hint: "commit or stash that work, and claim again",
  });
}
