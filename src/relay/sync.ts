import { withRepositoryLock } from "../git/repository.ts";
import { pull, push, remoteLedgerTip } from "../ledger/exchange.ts";
import { append, type Ledger, ledgerTip } from "../ledger/ledger.ts";
import { countLacking } from "../ledger/merge.ts";
import { readOutbox } from "../ledger/outbox.ts";
import { subjectOf } from "./events.ts";
import { claimedIds } from "./holding.ts";
import { settleOutbox } from "./settle.ts";
import { branchesOf, loadView } from "./view.ts";

export interface Synced {
  remote: string | null;
  received: number;
  sent: number;
}

/** Makes this clone's ledger and the remote's the same, and settles any publication that was cut short. */
export function sync(ledger: Ledger): Promise<Synced> {
  const { repository, remote } = ledger;
  if (remote === undefined) return Promise.resolve({ remote: null, received: 0, sent: 0 });
  return withRepositoryLock(repository, async () => {
    const before = await ledgerTip(ledger);
    const waiting = readOutbox(repository);
    await pull(
      ledger,
      waiting.map(({ branch }) => branch),
    );
    // A remote that takes no ledger tells of a claim's end only by the handed branch.
    for (const id of new Set([
      ...waiting.map(({ subject }) => subject.slice(subjectOf("").length)),
      ...claimedIds(repository),
    ])) {
      const branches = waiting.flatMap(({ subject, branch }) => (subject === subjectOf(id) ? branch : []));
      await pull(ledger, branchesOf((await loadView(ledger, id, branches)).entries));
      const view = await loadView(ledger, id, branches);
      await append(ledger, view.unrecorded);
      await settleOutbox(view);
    }
    const sent = await countLacking(repository, { from: await ledgerTip(ledger), in: await remoteLedgerTip(ledger) });
    await push(ledger);
    return {
      remote: remote.name,
      received: await countLacking(repository, { from: await ledgerTip(ledger), in: before }),
      sent,
    };
  });
}
