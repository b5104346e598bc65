// The files that are still open although their relays are closed, or for an epic, those under it.

import {
  type Bean,
  type BeanLocation,
  beanAt,
  computeEtag,
  isClosed,
  readAllBeans,
  type Store,
  saveBean,
  withStoreLock,
} from "#beans";
import { gitOrUndefined } from "#git";
import { type Ledger, openLedger } from "#ledger";
import { completedEpic, correctedBean, loadRelay, tipOf, withLanding } from "#relay/store";
import { ignoreOwnError, offline, silent, slashPath } from "#system";

export interface LaggingFile {
  bean: Bean;
  /** Undefined where git is to bring the closed file, since an edit here would conflict with it. */
  corrected: Uint8Array | undefined;
  /** The branch that the closed file comes from. */
  branch: string;
}

export async function explainLagging(store: Store, beans: readonly Bean[]): Promise<LaggingFile[]> {
  const ledger = await openLedger(silent(offline(store.context)));
  const files = [];
  for (const bean of beans) {
    const { id, document, standing } = bean;
    const local = await withLanding(await loadRelay(ledger, id));
    const { contract, assignment } = local.relay ?? {};
    const completion = standing?.completion;
    const into = contract?.into ?? completion?.target;
    const folder = assignment?.payload.store ?? (slashPath(ledger.repository.top, store.root) || ".");
    const corrected = (await isClosedUpstream(ledger, { id, store: folder }, into))
      ? undefined
      : completion
        ? completedEpic(document, completion)
        : correctedBean(local, document);
    files.push({ bean, corrected, branch: into ?? assignment?.payload.branch ?? "" });
  }
  return files;
}

/** Returns the ids of the files that were written. One that has changed since it was judged is left alone. */
export function correctLagging(store: Store, files: readonly LaggingFile[]): Promise<string[]> {
  return withStoreLock(store, () => {
    const present = new Map(readAllBeans(store).beans.map(({ path, bytes }) => [path, bytes]));
    return files.flatMap(({ bean: { id, path, bytes, etag }, corrected }) => {
      if (
        corrected === undefined ||
        computeEtag(present.get(path) ?? new Uint8Array()) !== (etag ?? computeEtag(bytes))
      )
        return [];
      saveBean(store, { path, bytes: corrected });
      return id;
    });
  });
}

async function isClosedUpstream(ledger: Ledger, location: BeanLocation, into: string | undefined): Promise<boolean> {
  const upstream = await gitOrUndefined(ledger.repository, ["rev-parse", "--verify", "--quiet", "@{upstream}"]);
  for (const commit of [upstream, into && (await tipOf(ledger, into))]) {
    const bean = commit && (await beanAt(ledger.repository, commit, location).catch(ignoreOwnError));
    if (bean && isClosed(bean.document.fields.status)) return true;
  }
  return false;
}
