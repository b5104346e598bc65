// Looking for deliveries on the remote's branches.

import {
  cacheIn,
  currentListing,
  fetchObjects,
  gitList,
  isAncestor,
  isWritable,
  listRemote,
  resolve,
  resolveEach,
  shortRef,
} from "#git";
import { type Ledger, readSubject } from "#ledger";
import { RELAY_STREAM } from "#relay/rules";
import {
  assignmentsIn,
  DELIVERIES_FOLDER,
  deliveryPath,
  type FoundDelivery,
  foundDeliveries,
  heldRelays,
  loadRelayOutlines,
  ownJournal,
  readDelivery,
  saveFoundDeliveries,
  worksHere,
} from "#relay/store";
import { BatonError } from "#system";

type Branch = FoundDelivery["branches"][number];

/** Past this many branches that the clone lacks, only those with the names that the platforms generate are fetched. */
const MAX_FETCHED = 100;
const PLATFORM_BRANCH = /^(?:claude|codex|copilot|cursor)\//;

/** Looks on every branch that has the bean's assignment, and on the branches in `from` whether they have it or not. */
export async function findDeliveries(ledger: Ledger, from: readonly string[] = []): Promise<FoundDelivery[]> {
  const { repository } = ledger;
  const open = (await loadRelayOutlines(ledger))
    .filter(({ isEnded }) => !isEnded || from.length > 0)
    .map(({ id }) => id);
  const branches = open.length > 0 || from.length > 0 ? await fetchBranches(ledger, from) : [];
  const folders = await resolveEach(repository, branches, ({ tip }) => `${tip}:${DELIVERIES_FOLDER}`);
  const carriers = branches.filter((_, index) => folders[index] !== undefined);
  const earlier = foundDeliveries(repository);
  const found = [];
  for (const id of carriers.length > 0 ? open : []) {
    for (const delivery of await deliveriesOf(ledger, id, { carriers, from })) {
      const isNamed = delivery.branches.some(({ name }) => from.includes(name));
      const known = earlier.find(({ journal, branches }) => Bun.deepEquals({ journal, branches }, delivery));
      if (isNamed) found.push(delivery);
      else if (!(await isExecutorsTree(ledger, delivery))) found.push(known ?? delivery);
    }
  }
  const named = found.flatMap((delivery) => delivery.branches.map(({ name }) => name));
  const empty = from.find((name) => !named.includes(name));
  if (empty !== undefined) {
    throw new BatonError("NO_DELIVERY", `${empty} has no delivery`, {
      hint: `the executor's \`baton ready\` or \`baton report\` commits one in ${DELIVERIES_FOLDER}/; see that its last commit was pushed`,
    });
  }
  if (isWritable(repository)) saveFoundDeliveries(repository, found);
  return found;
}

/** A delivery is for the coordinator to take: not for any sandbox, which could not push it, nor for the rival that has the claim. */
async function isExecutorsTree(ledger: Ledger, { journal: { id, key } }: FoundDelivery): Promise<boolean> {
  const { repository } = ledger;
  if (ownJournal(repository, id)?.key === key) return true;
  return (await heldRelays(ledger)).some((relay) => relay.id === id || worksHere({ ledger, relay }));
}

/** The newest version of each executor's delivery. */
async function deliveriesOf(
  ledger: Ledger,
  id: string,
  { carriers, from }: { carriers: readonly Branch[]; from: readonly string[] },
): Promise<FoundDelivery[]> {
  const { repository } = ledger;
  const blobs = await resolveEach(repository, carriers, ({ tip }) => `${tip}:${deliveryPath(id)}`);
  const newest = new Map<string, FoundDelivery>();
  for (const [index, branch] of carriers.entries()) {
    const blob = blobs[index];
    if (blob === undefined || !(from.includes(branch.name) || (await hasAssignment(ledger, id, branch)))) continue;
    const journal = await readDelivery(repository, id, blob);
    if (journal === undefined) {
      ledger.context.progress.warn(
        `${deliveryPath(id)} on ${branch.name} is damaged; its executor has to report again`,
      );
      continue;
    }
    const known = newest.get(journal.key);
    if (known?.journal.serial === journal.serial) known.branches.push(branch);
    else if ((known?.journal.serial ?? -1) < journal.serial) newest.set(journal.key, { journal, branches: [branch] });
  }
  return [...newest.values()];
}

/** A squash keeps none of the handed branch's commits, but it does keep the bean's file. */
async function hasAssignment(ledger: Ledger, id: string, { name, tip }: Branch): Promise<boolean> {
  const { repository } = ledger;
  const assignment = assignmentsIn(await readSubject(ledger, RELAY_STREAM.subject(id))).at(-1)?.payload;
  if (assignment === undefined) return false;
  if (name === assignment.branch || name === assignment.contract.into) return true;
  return (
    (await resolve(repository, `${tip}:${assignment.path}`)) !== undefined &&
    isAncestor(repository, assignment.base, tip)
  );
}

/** No tracking ref moves, because `git push --force-with-lease` relies on those. A name in `from` may be a local branch. */
async function fetchBranches(
  { repository, remote, prefix, context }: Ledger,
  from: readonly string[],
): Promise<Branch[]> {
  const listed = remote
    ? [...(currentListing(remote) ?? (await listRemote(repository, remote, ["refs/heads/*"]))).refs]
    : [];
  const branches = listed.flatMap(([ref, tip]) =>
    ref.startsWith(prefix) || !ref.startsWith("refs/heads/") ? [] : { name: shortRef(ref), tip },
  );
  // A fetch that failed may have left a commit without its files, so having the commit is not enough.
  const cache = cacheIn<string[]>(repository, "fetched-tips");
  const referenced = await gitList(repository, [
    "for-each-ref",
    "--format=%(objectname)",
    "refs/heads",
    "refs/remotes",
  ]);
  const whole = new Set([...referenced, ...(cache.read()?.data ?? [])]);
  const trees = await resolveEach(repository, branches, ({ tip }) => `${tip}^{tree}`);
  const here = branches.filter(({ tip }, index) => whole.has(tip) && trees[index] !== undefined);
  let missing = branches.filter((branch) => !here.includes(branch)).map(({ name }) => name);
  if (missing.length > MAX_FETCHED) {
    context.progress.warn(
      `this clone lacks ${missing.length} branches; \`baton sync --from BRANCH\` looks for a delivery on one`,
    );
    const generated = missing.filter((name) => PLATFORM_BRANCH.test(name)).slice(0, MAX_FETCHED);
    missing = missing.filter((name) => from.includes(name) || generated.includes(name));
  }
  if (remote && missing.length > 0) {
    await fetchObjects(
      repository,
      remote,
      missing.map((name) => `refs/heads/${name}`),
    );
    cache.write([...here, ...branches.filter(({ name }) => missing.includes(name))].map(({ tip }) => tip));
  }
  for (const name of from.filter((each) => !branches.some((branch) => branch.name === each))) {
    const tip = await resolve(repository, `${name}^{commit}`);
    if (tip === undefined) {
      throw new BatonError("NO_SUCH_BRANCH", `there is no branch ${name}, here or on the remote`, {
        hint: "`git ls-remote --heads` lists the remote's branches",
      });
    }
    branches.push({ name, tip });
  }
  return branches;
}
