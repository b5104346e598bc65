// Writing a handoff into the ledger, with a checkpoint where there is anything to keep.
import { freeze, isClean } from "../git/freeze.ts";
import { changedPaths, describeCommits } from "../git/worktree.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { markMadeHere } from "../ledger/marks.ts";
import { laterThan } from "../ledger/order.ts";
import { record } from "../ledger/record.ts";
import { saveSnapshot } from "../ledger/snapshot/snapshot.ts";
import { type Message, type Payload, subjectOf } from "./events.ts";
import { readHandoffs } from "./mailbox.ts";

export interface Kept {
  head: string | undefined;
  state: NonNullable<Payload["state"]>;
}

/** With `dryRun`, nothing is stored, and the state has no checkpoint. */
export async function keepState(
  ledger: Ledger,
  given: { branch: string | undefined; slug: string; dryRun: boolean },
): Promise<Kept> {
  const { repository, remote } = ledger;
  const branch = given.branch === undefined ? {} : { branch: given.branch };
  if (given.dryRun)
    return {
      head: undefined,
      state: { ...branch, uncommitted: (await changedPaths(repository, { untracked: true })).length > 0 },
    };
  const frozen = await freeze(repository);
  const { head } = frozen;
  const uncommitted = !isClean(frozen);
  const elsewhere = remote === undefined ? "--branches" : `--remotes=${remote.name}`;
  const onlyHere =
    head !== undefined && (await describeCommits(repository, ["--max-count=1", head, "--not", elsewhere])).length > 0;
  const checkpoint =
    uncommitted || onlyHere ? { checkpoint: await saveSnapshot(ledger, frozen, `handoff: ${given.slug}`) } : {};
  return { head, state: { ...checkpoint, ...branch, uncommitted } };
}

/** Its texts must have been redacted. Returns the event's id. */
export async function recordHandoff(
  ledger: Ledger,
  { bean, actor }: { bean: string; actor: string },
  content: Omit<Message["payload"], "order">,
): Promise<string> {
  const order = laterThan(
    (await readHandoffs(ledger)).map(({ message }) => message.payload.order),
    ledger.context.now(),
  );
  const { id } = await record(ledger, subjectOf(bean), {
    type: "handoff.message",
    actor,
    payload: {},
    verbatim: { ...content, order },
  });
  markMadeHere(ledger.repository, id);
  return id;
}
