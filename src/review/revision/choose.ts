// Which revision a command means: the one that it names, a bean's current one, or the only current one here.

import { existsSync } from "node:fs";
import { candidateIds, findStore, lookUpBean, type Store } from "#beans";
import { currentBranch, isWritable, statePath } from "#git";
import { type Ledger, wasMadeHere } from "#ledger";
import { BatonError, oneLine, shellWord, silent, stop, unlessOwnError, writeAtomically } from "#system";
import { findRevision, type Revision, revisionState } from "../catalogue.ts";
import { briefId, fullId } from "../ids.ts";

/** `input` is a revision's id, which is exact whatever has superseded it, or a bean's id. */
export async function chooseRevision(
  ledger: Ledger,
  catalogue: readonly Revision[],
  input: string | undefined,
): Promise<Revision> {
  if (input !== undefined) return namedRevision(ledger, catalogue, input);
  const branch = await currentBranch(ledger.repository);
  const current = catalogue.filter(
    (revision) =>
      revisionState(revision) === "current" &&
      (wasMadeHere(ledger.repository, revision.id) ||
        (branch !== undefined && revision.captures.some(({ payload }) => payload.branch === branch))),
  );
  const only = onlyRevision(current, "here");
  if (only !== undefined) return only;
  throw new BatonError("NO_REVISION", "no revision is current in this working tree or on this branch", {
    hint: "name one from `baton review revision list`, or make one with `baton review capture`",
  });
}

/** A bean stands for its current revision, or where all have landed, for the last. */
export function namedRevision(ledger: Ledger, catalogue: readonly Revision[], input: string): Revision {
  const ofBean = revisionsOfBean(ledger, catalogue, input);
  if (!mayNameBean(catalogue, input)) {
    const revision = findRevision(catalogue, input);
    if (ofBean.length > 0 && !ofBean.includes(revision))
      ledger.context.progress.warn(
        `${input} is read as ${briefId("rev", revision.id)}; for the bean, give its prefix too`,
      );
    return revision;
  }
  const { current = [], landed = [] } = Object.groupBy(ofBean, revisionState);
  const revision = onlyRevision(current, `for ${input}`) ?? landed.at(-1);
  if (revision !== undefined) return revision;
  const store = storeHere(ledger);
  const bean = store && unlessOwnError(() => lookUpBean(store, candidateIds(input, store.prefix)));
  if (bean === undefined) return findRevision(catalogue, input);
  throw new BatonError("NO_REVISION", `${bean.id} has no current revision in this clone`, {
    hint: `its author makes one with \`baton review capture ${shellWord(bean.id)} --sync\`, and \`baton sync\` brings it`,
  });
}

/** False for a revision's id. A bean's id may be hexadecimal too, and then the revision that begins with it wins. */
export function mayNameBean(catalogue: readonly Revision[], input: string): boolean {
  const typed = input.trim().toLowerCase();
  if (typed.includes(":") || /^[0-9a-f]{12,}$/.test(typed)) return false;
  return typed.length < 4 || !catalogue.some(({ id }) => id.startsWith(typed));
}

/** Oldest first, in any state. */
export function revisionsOfBean(ledger: Ledger, catalogue: readonly Revision[], input: string): Revision[] {
  const ids = candidateIds(input, storeHere(ledger)?.prefix ?? "");
  const exact = catalogue.filter(({ beans }) => beans.some((id) => ids.includes(id)));
  // The prefix is not known of a store that is in another folder, or on another branch.
  return exact.length > 0 ? exact : catalogue.filter(({ beans }) => beans.some((id) => id.endsWith(`-${input}`)));
}

export function markShown({ repository }: Ledger, { id }: Revision): void {
  if (isWritable(repository)) writeAtomically(statePath(repository, "shown-revisions", id), "");
}

/** A bean's revision may be replaced while the reviewer reads, and a call must not land on code that nobody has seen. */
export function requireShown(ledger: Ledger, catalogue: readonly Revision[], input: string): void {
  if (!mayNameBean(catalogue, input) || revisionsOfBean(ledger, catalogue, input).length < 2) return;
  const { repository } = ledger;
  const { id } = namedRevision(ledger, catalogue, input);
  if (wasMadeHere(repository, id) || existsSync(statePath(repository, "shown-revisions", id))) return;
  const name = briefId("rev", id);
  throw stop("NOT_READ", `${input} has a newer revision, ${name}, which has not been shown in this working tree`, {
    hint: `read it with \`baton review diff ${shellWord(input)}\`; if you have read it elsewhere, name ${name} in place of the bean`,
    facts: { revisionId: fullId("rev", id) },
  });
}

function storeHere({ context }: Ledger): Store | undefined {
  return unlessOwnError(() => findStore(silent(context)));
}

function onlyRevision(current: readonly Revision[], where: string): Revision | undefined {
  if (current.length < 2) return current[0];
  const message = `${current.length} revisions are current ${where}, so the one that is meant is ambiguous`;
  throw new BatonError("AMBIGUOUS_REVISION", message, {
    details: current.map(({ id, capture }) =>
      oneLine(`${briefId("rev", id)}  ${capture.at}  ${capture.payload.summary ?? ""}`),
    ),
    hint: "name the one that you mean; `capture --supersedes` retires an old one",
    facts: { candidates: current.map(({ id }) => fullId("rev", id)) },
  });
}
