import { openLedger } from "../../../ledger/ledger.ts";
import { heldSnapshotsError } from "../../../ledger/snapshot/send.ts";
import { deliverRun } from "../../../runs/acts/deliver.ts";
import { upsertPullRequest } from "../../../runs/acts/pull-request.ts";
import { refreshRun } from "../../../runs/log.ts";
import { lastStepCommit } from "../../../runs/state.ts";
import { isKind } from "../../../system/error.ts";
import { combineErrors } from "../../../tasks/combine-errors.ts";
import { command } from "../../args/command.ts";
import { loadRunDocument, RUN } from "../../args/run.ts";
import { ALLOW_SNAPSHOT } from "../../args/snapshot.ts";

export default command({
  meta: {
    description: "Push whatever of a run the remote lacks, and on a forge, open or update its draft pull request",
  },
  details: "The pull request's body is the run's document. It needs a token for the remote's host.",
  args: { run: RUN, "allow-snapshot": ALLOW_SNAPSHOT },
  examples: ["baton run deliver r-4471ab"],
  async run(args, context) {
    const log = await refreshRun(await openLedger(context), args.run);
    const { id, branch } = log.run;
    const { refusal, ...delivery } = await deliverRun(log, { allow: args["allow-snapshot"], latest: false });
    const failures = [refusal ?? [], heldSnapshotsError(delivery.held, {}, `baton run deliver ${id}`) ?? []].flat();
    // A sandbox that may push only the branch can still put its question to a person this way.
    const draft = delivery.held.some(({ snapshot }) => snapshot === lastStepCommit(log.run))
      ? undefined
      : await upsertPullRequest(log, await loadRunDocument(log)).catch((error: unknown) => {
          if (!isKind(error, "unreachable")) throw error;
          failures.push(error);
        });
    const delivered = {
      run: id,
      branch,
      remote: log.ledger.remote?.name ?? null,
      ...delivery,
      pull_request: draft ?? null,
    };
    return { delivered, failure: combineErrors(failures, delivered) };
  },
  render: ({ delivered: { run, branch, remote, pull_request }, failure }) =>
    [
      remote === null
        ? `There is no remote, so ${run} is only here.`
        : !failure && `${remote} has the events of ${run}, ${branch} and its snapshots.`,
      pull_request && `${pull_request.created ? "Opened" : "Updated"} ${pull_request.url}`,
    ]
      .filter(Boolean)
      .join("\n"),
  json: ({ delivered }) => ({ success: true, ...delivered }),
  failure: ({ failure }) => failure,
});
