// The standing of every open relay. Working one out means checking its signatures and auditing its branch, so a clean
// one is kept, with all that it rests on, and is worked out again only when some of that has changed.
import { resolveAll } from "../../git/objects.ts";
import { tipRef } from "../../git/remote.ts";
import { cacheIn } from "../../git/repository.ts";
import { TRUST_PATHS } from "../../identity/trust.ts";
import { type Ledger, ledgerTip } from "../../ledger/ledger.ts";
import { subjectsChanged } from "../../ledger/read.ts";
import { type BatonError, isKind } from "../../system/error.ts";
import { memo } from "../../system/memo.ts";
import { sha256 } from "../../system/token.ts";
import { namedUrls } from "../addresses.ts";
import { refsAt } from "../audit/baseline.ts";
import { newRecall } from "../audit/recall.ts";
import { SUBJECT_KIND } from "../events.ts";
import { readJournals } from "../offline/journal.ts";
import type { Opened } from "../open.ts";
import { sinceAssignment } from "../replay.ts";
import { threadOf } from "../thread/remarks.ts";
import { tipOf } from "../view.ts";
import { concerns, movements } from "./movement.ts";
import { type Standing, standingOf } from "./standing.ts";
import { openRelays } from "./survey.ts";

interface Kept {
  standing: Standing;
  store: string;
  /** The address that made the claim, where there has been one. */
  committer: string | undefined;
  /** The handed branch and then the trust branch, each with its tip. */
  tips: [branch: string, tip: string | undefined][];
  /** The remotes that the limits name, and a digest of their refs if those were audited. */
  remotes: { urls: string[]; digest: string | undefined };
}

interface Memory {
  ledger: string | undefined;
  /** Every trust branch that any assignment names, and the blobs of their trust files. A key can end or reopen a relay. */
  trust: { branches: string[]; blobs: string };
  kept: Kept[];
  /** The open relays that are worked out every time. */
  others: string[];
}

export async function openStandings(ledger: Ledger): Promise<{ standings: Standing[]; stale: BatonError | undefined }> {
  const { repository, remote } = ledger;
  const cache = cacheIn<Memory>(repository, `status-${sha256(`${remote?.name} ${ledger.ref}`).slice(0, 8)}`);
  const last = cache.read()?.data;
  const looker = lookerFor(ledger);
  const journals = [...readJournals(repository, "own"), ...readJournals(repository, "brought")].map(({ id }) => id);
  let kept: Kept[] = [];
  let tip: string | undefined;
  async function due({ fetched, offline }: { fetched: boolean; offline: boolean }): Promise<string[] | undefined> {
    tip = await ledgerTip(ledger);
    const changed = last && (await subjectsChanged(ledger, SUBJECT_KIND, { from: last.ledger, to: tip }));
    if (!last || !changed || last.trust.blobs !== (await trustBlobs(ledger, last.trust.branches))) return undefined;
    const ids = new Set([...changed, ...last.others, ...journals]);
    for (const each of fetched ? last.kept : []) {
      const now = ids.has(each.standing.id) ? undefined : await looker.carryOver(each, { offline });
      if (now === undefined) ids.add(each.standing.id);
      else kept.push(now);
    }
    return [...ids];
  }
  const branches = [
    ...new Set([
      ...(last?.kept ?? []).flatMap(({ tips }) => tips.map(([name]) => name)),
      ...(last?.trust.branches ?? []),
    ]),
  ];
  const { relays, stale, trusted, read, floors } = await openRelays(ledger, { branches, due });
  kept = kept.filter(({ standing }) => !read.has(standing.id));
  const others: Standing[] = [];
  for (const [index, opened] of relays.entries()) {
    ledger.context.progress.doing(`Looking at relay ${index + 1} of ${relays.length}`);
    const { standing, basis } = await looker.workOut(opened, floors.get(opened.branch));
    if (basis === undefined || journals.includes(opened.id)) others.push(standing);
    else kept.push({ standing, ...basis });
  }
  const named = [...new Set([...(last?.trust.branches ?? []), ...trusted])].sort();
  const memory = {
    ledger: tip,
    trust: { branches: named, blobs: await trustBlobs(ledger, named) },
    kept,
    others: others.map(({ id }) => id),
  };
  const isSame =
    tip === last?.ledger &&
    read.size === 0 &&
    kept.length === last?.kept.length &&
    kept.every((each, index) => each === last.kept[index]);
  if (!isSame) cache.write(memory);
  return { standings: [...kept.map(({ standing }) => standing), ...others], stale };
}

async function trustBlobs({ repository, remote }: Ledger, branches: readonly string[]): Promise<string> {
  const names = branches.flatMap((branch) => TRUST_PATHS.map((path) => `${tipRef(remote, branch)}:${path}`));
  return (await resolveAll(repository, names)).join();
}

interface Looker {
  /** The same standing at the present tips, or undefined if it may no longer hold. */
  carryOver(kept: Kept, options: { offline: boolean }): Promise<Kept | undefined>;
  /** `floor` is a commit that the branch had before any of its relays. `basis` is undefined if it cannot be kept. */
  workOut(
    opened: Opened,
    floor: string | undefined,
  ): Promise<{ standing: Standing; basis: Omit<Kept, "standing"> | undefined }>;
}

function lookerFor(ledger: Ledger): Looker {
  const recall = newRecall();
  const movementOf = movements(ledger.repository);
  const tips = memo<string | undefined>();
  const digests = memo<string | undefined>();
  const tipNow = (branch: string): Promise<string | undefined> => tips(branch, () => tipOf(ledger, branch));
  /** The handed branch is left out, since its movement is judged commit by commit. */
  function digestOf(urls: readonly string[], handed: string): Promise<string | undefined> {
    return digests(JSON.stringify([urls, handed]), async () => {
      try {
        const listings = await Promise.all(urls.map((url) => recall.refs(url, () => refsAt(ledger, url))));
        return sha256(
          JSON.stringify(
            listings.map((refs, index) =>
              urls[index] === "" ? { ...refs, [`refs/heads/${handed}`]: undefined } : refs,
            ),
          ),
        );
      } catch (error) {
        if (isKind(error, "unreachable")) return undefined;
        throw error;
      }
    });
  }
  return {
    async carryOver(kept, { offline }) {
      const { standing, store, committer, remotes } = kept;
      const { id, branch } = standing;
      const now: Kept["tips"] = [];
      for (const [name, from] of kept.tips) {
        const to = await tipNow(name);
        now.push([name, to]);
        if (from === to) continue;
        const movement = await movementOf({ from, to, store });
        if (concerns(movement, { id, committer: name === branch ? committer : undefined }) || movement?.changed.has(id))
          return undefined;
      }
      if (
        !offline &&
        remotes.urls.length > 0 &&
        (remotes.digest === undefined || remotes.digest !== (await digestOf(remotes.urls, branch)))
      )
        return undefined;
      return Bun.deepEquals(now, kept.tips) ? kept : { ...kept, tips: now };
    },
    async workOut(opened, floor) {
      const { id, relay, branch, tip, stale } = opened;
      const { store, trust_commit, branch: handed } = relay.assignment.payload;
      const { trust_branch } = relay.contract;
      const committer = sinceAssignment(opened).findLast((event) => event.type === "relay.claim")?.payload.committer;
      const trustTip = trust_branch === undefined ? undefined : await tipNow(trust_branch);
      const untouched =
        branch === handed &&
        !concerns(await movementOf({ from: floor, to: tip, store }), { id, committer }) &&
        (await movementOf({ from: trust_commit, to: trustTip, store }))?.trustChanged === false;
      const { standing, isClean } = await standingOf(opened, { recall, untouched });
      if (!isClean || branch !== handed || tip === undefined || threadOf(relay)) return { standing, basis: undefined };
      const urls = committer === undefined ? [] : namedUrls({ ...relay, exceptions: [] });
      const tips: Kept["tips"] = [[branch, tip]];
      if (trust_branch !== undefined) tips.push([trust_branch, trustTip]);
      return {
        standing,
        basis: {
          store,
          committer,
          tips,
          remotes: { urls, digest: stale || urls.length === 0 ? undefined : await digestOf(urls, branch) },
        },
      };
    },
  };
}
