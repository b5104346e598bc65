// How a range of commits changed the store. Git is asked once for all the relays on a branch.
import { posix } from "node:path";
import { idOfFileName } from "#beans";
import { changesBetween, type GitPlace, isAncestor } from "#git";
import { TRUST_PATHS } from "#identity";
import { commitsIn } from "#relay/audit";
import { RELAY_STREAM } from "#relay/rules";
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

const NO_CHANGES: StoreChanges = {
  changed: new Set(),
  editedByHand: new Set(),
  handEditors: new Set(),
  trustChanged: false,
};

/** The reader gives undefined if the branch was created, deleted or rewritten in the range. */
export function storeChangesReader(place: GitPlace): (range: CommitRange) => Promise<StoreChanges | undefined> {
  const cached = memo<StoreChanges | undefined>();
  return ({ from, to, store }) =>
    cached(`${from} ${to} ${store}`, async () => {
      if (from === to) return NO_CHANGES;
      if (from === undefined || to === undefined || !(await isAncestor(place, from, to))) return undefined;
      const [commits, net] = await Promise.all([
        commitsIn(place, [to, `^${from}`], [store, ...TRUST_PATHS]),
        changesBetween(place, from, to),
      ]);
      const edits = commits.flatMap(({ changes, ...commit }) => changes.map(({ path }) => ({ ...commit, path })));
      const editedByHand = edits.filter(
        ({ path, publishedFor }) => path.endsWith(".md") && publishedFor !== RELAY_STREAM.subject(idOf(path)),
      );
      const paths = [...edits, ...net].map(({ path }) => path);
      return {
        changed: new Set(paths.map(idOf)),
        editedByHand: new Set(editedByHand.map(({ path }) => idOf(path))),
        handEditors: new Set(editedByHand.map(({ committer }) => committer.toLowerCase())),
        trustChanged: paths.some((path) => TRUST_PATHS.includes(path)),
      };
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
