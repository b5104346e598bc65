import { openLedger } from "#ledger";
import { deliverRun, describeMissing, loadRunDocument, refreshRun, upsertPullRequest } from "#runs";
import { isKind } from "#system";
import { checkRunLimits, combineErrors } from "#tasks";
import { command } from "../../args/command.ts";
import { RUN } from "../../args/run.ts";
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
    const options = { checkLimits: checkRunLimits, allow: args["allow-snapshot"], latestOnly: false };
    const { failures, isBranchHeld, ...delivery } = await deliverRun(log, options);
    const { id, branch } = log.run;
    if (delivery.missing.length > 0) context.progress.warn(describeMissing(log.run, delivery.missing));
    // A sandbox that may push only the branch can still put its question to a person this way.
    const draft = isBranchHeld
      ? undefined
      : await upsertPullRequest(log, await loadRunDocument(log, { published: true }), checkRunLimits).catch(
          (error: unknown) => {
            if (!isKind(error, "unreachable", "stop")) throw error;
            failures.push(error);
          },
        );
    const remote = log.ledger.remote?.name ?? null;
    const delivered = { run: id, branch, remote, ...delivery, pull_request: draft ?? null };
    return { delivered, failure: combineErrors(failures, delivered) };
  },
  render: ({ delivered: { run, branch, remote, missing, pull_request }, failure }) =>
    [
      remote === null
        ? `There is no remote, so ${run} is only here.`
        : !failure &&
          `${remote} has the events of ${run}${missing.length > 0 ? ", and not all of its work" : `, ${branch} and its snapshots`}.`,
      pull_request && `${pull_request.created ? "Opened" : "Updated"} ${pull_request.url}`,
    ]
      .filter(Boolean)
      .join("\n"),
  json: ({ delivered }) => ({ success: true, ...delivered }),
  failure: ({ failure }) => failure,
});
