// How a range of commits changed the store. Git is asked once for all the relays on a branch.
import { posix } from "node:path";
import { idOfFileName } from "#beans";
import { changesBetween, isAncestor, type Repository } from "#git";
import { TRUST_PATHS } from "#identity";
import { commitsIn } from "#relay/audit";
import { RELAY_STREAM } from "#relay/rules";
import { LONG_RANGE, openRangeCache } from "#relay/store";
import { memo } from "#system";

export interface StoreChanges {
  /** The beans whose files changed. */
  changed: ReadonlySet<string>;
  /** The beans that a commit other than their own publication changed, and the e-mail addresses of those committers. */
  editedByHand: ReadonlySet<string>;
  handEditors: ReadonlySet<string>;
  trustChanged: boolean;
}

export interface CommitRange {
  from: string | undefined;
  to: string | undefined;
  store: string;
}

/** The same as JSON can hold it. */
type KeptChanges = Record<"changed" | "editedByHand" | "handEditors", string[]> & { trustChanged: boolean };

const NO_CHANGES: StoreChanges = {
  changed: new Set(),
  editedByHand: new Set(),
  handEditors: new Set(),
  trustChanged: false,
};

/** The reader gives undefined if the branch was created, deleted or rewritten in the range. */
export function storeChangesReader(place: Repository): (range: CommitRange) => Promise<StoreChanges | undefined> {
  const cached = memo<StoreChanges | undefined>();
  return ({ from, to, store }) =>
    cached(`${from} ${to} ${store}`, async () => {
      if (from === to) return NO_CHANGES;
      if (from === undefined || to === undefined) return undefined;
      const { earlier, keep } = await openRangeCache<KeptChanges>(place, { name: `store ${store}`, from, to });
      if (earlier === undefined && !(await isAncestor(place, from, to))) return undefined;
      const [commits, net] = await Promise.all([
        commitsIn(place, [to, `^${earlier?.to ?? from}`], [store, ...TRUST_PATHS]),
        changesBetween(place, from, to),
      ]);
      const edits = commits.flatMap(({ changes, ...commit }) => changes.map(({ path }) => ({ ...commit, path })));
      const byHand = edits.filter(
        ({ path, publishedFor }) => path.endsWith(".md") && publishedFor !== RELAY_STREAM.subject(idOf(path)),
      );
      const paths = [...edits, ...net].map(({ path }) => path);
      const before = earlier?.found;
      const changed = new Set(paths.map(idOf).concat(before?.changed ?? []));
      const editedByHand = new Set(byHand.map(({ path }) => idOf(path)).concat(before?.editedByHand ?? []));
      const handEditors = new Set(
        byHand.map(({ committer }) => committer.toLowerCase()).concat(before?.handEditors ?? []),
      );
      const trustChanged = before?.trustChanged === true || paths.some((path) => TRUST_PATHS.includes(path));
      if (earlier !== undefined || commits.length >= LONG_RANGE)
        keep({ changed: [...changed], editedByHand: [...editedByHand], handEditors: [...handEditors], trustChanged });
      return { changed, editedByHand, handEditors, trustChanged };
    });
}

/** Whether the changes could alter a relay's audit. `committer` is the e-mail address that made its claim. */
export function affectsAudit(
  changes: StoreChanges | undefined,
  { id, committer }: { id: string; committer?: string | undefined },
): boolean {
  return (
    changes === undefined ||
    changes.trustChanged ||
    changes.editedByHand.has(id) ||
    (committer !== undefined && changes.handEditors.has(committer.toLowerCase()))
  );
}

function idOf(path: string): string {
  return idOfFileName(posix.basename(path));
}
