// Writing a handoff into the ledger, with a snapshot if anything is uncommitted or unpushed.

import {
  changedPaths,
  describeCommits,
  intendedPaths,
  isClean,
  pushTarget,
  resolve,
  surveyIgnored,
  takeSnapshot,
  tipRef,
} from "#git";
import { appendOnce, type BodyOf, type Ledger, laterThan, markMadeHere, saveSnapshot, withLocalLock } from "#ledger";
import { HANDOFF_STREAM, type HandoffMessage, type HandoffPayload } from "./events.ts";
import { describeLeftOut } from "./left-out.ts";
import { loadHandoffs } from "./load.ts";

export interface SavedState extends Pick<HandoffMessage["payload"], "head" | "published" | "left_out"> {
  state: NonNullable<HandoffPayload["state"]>;
}

/** With `dryRun`, nothing is stored, and the state has no checkpoint. */
export async function saveState(
  ledger: Ledger,
  given: { branch: string | undefined; dryRun: boolean },
): Promise<SavedState> {
  const { repository, remote } = ledger;
  const branch = given.branch === undefined ? {} : { branch: given.branch };
  const warnings = await describeLeftOut(repository);
  for (const line of warnings) ledger.context.progress.warn(line);
  const leftOut = warnings.length > 0 && { left_out: warnings };
  if (given.dryRun)
    return {
      ...leftOut,
      state: { ...branch, uncommitted: (await changedPaths(repository, { untracked: true })).length > 0 },
    };
  const survey = await surveyIgnored(repository);
  const [snapshot, marked, published] = await Promise.all([
    takeSnapshot(repository, survey),
    intendedPaths(repository),
    remote && given.branch && resolve(repository, tipRef(remote, given.branch)),
  ]);
  const exposed = new Set(survey.exposed);
  const intended = marked.filter((path) => !exposed.has(path));
  const { head } = snapshot;
  const uncommitted = !isClean(snapshot);
  const sharedRefs = remote === undefined ? "--branches" : `--remotes=${remote.name}`;
  // A push to a fork's URL moves the remote-tracking refs too, so there they say nothing of what the remote has.
  const isDiverted = remote !== undefined && (await pushTarget(repository, remote)).divertedTo !== undefined;
  const isUnpushed =
    head !== undefined &&
    (isDiverted || (await describeCommits(repository, ["--max-count=1", head, "--not", sharedRefs])).length > 0);
  const checkpoint =
    uncommitted || isUnpushed ? { checkpoint: await saveSnapshot(ledger, { ...snapshot, intended }, "A handoff") } : {};
  return { head, ...(published && { published }), ...leftOut, state: { ...checkpoint, ...branch, uncommitted } };
}

/** The caller must have redacted `content`. Returns the event's id. */
export async function recordHandoff(
  ledger: Ledger,
  { bean, actor }: { bean: string; actor: string },
  content: Omit<HandoffMessage["payload"], "order">,
): Promise<string> {
  const earlier = (await loadHandoffs(ledger)).map(({ message }) => message.payload.order);
  const order = laterThan(earlier, ledger.context.now());
  return appendHandoffEvent(ledger, { type: "handoff.message", name: bean, actor, payload: { ...content, order } });
}

/** Returns the event's id, and remembers that this working tree wrote it. */
export async function appendHandoffEvent(
  ledger: Ledger,
  body: BodyOf<typeof HANDOFF_STREAM> & { name: string; actor: string },
): Promise<string> {
  const { event } = await withLocalLock(ledger, (lock) =>
    appendOnce(lock, HANDOFF_STREAM, { ...body, verbatim: body.payload }),
  );
  markMadeHere(ledger.repository, event.id);
  return event.id;
}
