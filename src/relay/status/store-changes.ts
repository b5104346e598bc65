// What a stretch of a branch did to the store, asked once for all the relays on that branch.
import { posix } from "node:path";
import { idOfFileName } from "../../beans/file/name.ts";
import { changesBetween, isAncestor } from "../../git/objects.ts";
import type { GitPlace } from "../../git/run.ts";
import { TRUST_PATHS } from "../../identity/trust.ts";
import { memo } from "../../system/memo.ts";
import { commitsIn } from "../audit/finding.ts";
import { RELAY_STREAM } from "../rules/events.ts";

export interface StoreChanges {
  /** The beans whose files changed. */
  changed: ReadonlySet<string>;
  /** Those that changed otherwise than by their own publication, and the addresses that committed that. */
  byHand: ReadonlySet<string>;
  hands: ReadonlySet<string>;
  trustChanged: boolean;
}

export interface CommitRange {
  from: string | undefined;
  to: string | undefined;
  store: string;
}

const STILL: StoreChanges = { changed: new Set(), byHand: new Set(), hands: new Set(), trustChanged: false };

/** Its answer is undefined where the branch came, went or was rewritten. */
export function storeChangesReader(place: GitPlace): (stretch: CommitRange) => Promise<StoreChanges | undefined> {
  const known = memo<StoreChanges | undefined>();
  return ({ from, to, store }) =>
    known(`${from} ${to} ${store}`, async () => {
      if (from === to) return STILL;
      if (from === undefined || to === undefined || !(await isAncestor(place, from, to))) return undefined;
      const [commits, net] = await Promise.all([
        commitsIn(place, [to, `^${from}`], [store, ...TRUST_PATHS]),
        changesBetween(place, from, to),
      ]);
      const edits = commits.flatMap(({ changes, ...commit }) => changes.map(({ path }) => ({ ...commit, path })));
      const byHand = edits.filter(
        ({ path, publishedFor: published }) => path.endsWith(".md") && published !== RELAY_STREAM.subject(idOf(path)),
      );
      const paths = [...edits, ...net].map(({ path }) => path);
      return {
        changed: new Set(paths.map(idOf)),
        byHand: new Set(byHand.map(({ path }) => idOf(path))),
        hands: new Set(byHand.map(({ committer }) => committer.toLowerCase())),
        trustChanged: paths.some((path) => TRUST_PATHS.includes(path)),
      };
    });
}

/** Whether an audit could hold any of it against a relay. `committer` is the address that made its claim. */
export function affectsAudit(
  movement: StoreChanges | undefined,
  { id, committer }: { id: string; committer?: string | undefined },
): boolean {
  return (
    movement === undefined ||
    movement.trustChanged ||
    movement.byHand.has(id) ||
    (committer !== undefined && movement.hands.has(committer.toLowerCase()))
  );
}

function idOf(path: string): string {
  return idOfFileName(posix.basename(path));
}
