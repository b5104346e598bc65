import { currentBranch, isRefName, type PublishedDraft } from "#git";
import { fetchLedger, interruptedEvent, type Ledger, readSubject, withRemoteLock } from "#ledger";
import { RELAY_STREAM, type Relay, requireTurn } from "#relay/rules";
import { branchesOf, currentActor, loadRelay, publish, settleOutbox, tipOf } from "#relay/store";
import type { Context } from "#system";
import { requireNoOtherClaim } from "../guard.ts";
import { branchToHand, defaultBranchOf, findNamedBean, removePublishedDraft, stageStoreConfig } from "./branch.ts";
import { fetchTrust } from "./complete.ts";
import { findLinks, loadBeanGraph } from "./links.ts";
import { type AssignOptions, type AssignResult, prepareAssignment, requireFlagsFit } from "./prepare.ts";
import type { NamedBean } from "./source.ts";
import { chooseTarget, ownBranch, requireTarget } from "./target.ts";
import { describeTestFiles } from "./test-files.ts";

export async function assign(ledger: Ledger, input: string, options: AssignOptions): Promise<AssignResult> {
  const { repository, context } = ledger;
  requireFlagsFit(options.flags);
  const { branch, previous, into } = await fetchPrevious(ledger, await findNamedBean(ledger, input), options);
  if (previous && interruptedEvent(context, [previous.assignment], "relay.assign"))
    await removePublishedDraft(repository, branch, recallDrafts(context), { resets: into !== undefined });
  // Finishing an interrupted publication may have changed the working file, so it is read again.
  const bean = await findNamedBean(ledger, input);
  const { id, store } = bean;
  const acting = await currentActor(ledger, previous);
  if (previous !== undefined) requireTurn(previous, "relay.assign", acting);
  await requireNoOtherClaim(ledger, acting, id);
  const { contract, links, tip, absorbed, warnings, decide } = await prepareAssignment(
    ledger,
    {
      bean,
      branch,
      into,
      previous,
      acting,
      defaultBranch: () => defaultBranchOf(ledger, branch),
      fetchTrust: (name) => fetchTrust(ledger, name),
      links: async (fields) => findLinks(await loadBeanGraph(ledger, { store, into }), { id, fields }),
    },
    options,
  );
  for (const draft of options.dryRun ? [] : absorbed) context.rerun.note("draft", `${draft.id} ${draft.path}`);
  const assigned = await publish({ ledger, id, branch }, decide);
  if (assigned.published)
    for (const what of await removePublishedDraft(repository, branch, absorbed, { resets: into !== undefined }))
      context.progress.say(`${what} has moved to ${branch}; \`baton show\` still finds it from here.`);
  if (assigned.published && into !== undefined) await stageStoreConfig(repository, tip);
  const blockers = links.blockers.join(", ");
  if (blockers && into) context.progress.say(`${id} can be claimed once ${blockers} is done on ${into}.`);
  else if (blockers) context.progress.warn(`${id} is blocked by ${blockers}, which is not closed`);
  await describeTestFiles(repository, { contract, store: bean, branch, commit: tip });
  for (const line of warnings) context.progress.warn(line);
  return assigned;
}

/** The drafts that an interrupted run of this command was about to publish. */
function recallDrafts({ rerun }: Context): PublishedDraft[] {
  return rerun.recall("draft").flatMap((line) => {
    const [, id, path] = /^(\w+) (.+)/.exec(line) ?? [];
    return id && path ? { id, path } : [];
  });
}

/** Brings the ledger and the branch up to date. A bean assigned before stays on its branch while that exists. */
function fetchPrevious(
  ledger: Ledger,
  bean: NamedBean,
  { branch: flag, flags, config }: AssignOptions,
): Promise<{ branch: string; previous: Relay | undefined; into: string | undefined }> {
  const { id } = bean;
  return withRemoteLock(ledger, async (lock) => {
    const [handed] = branchesOf(await readSubject(ledger, RELAY_STREAM.subject(id)));
    const likelyTarget = chooseTarget(bean, { flags, config, previous: undefined });
    const likely = [
      flag ?? handed ?? (likelyTarget ? `bean/${id}` : await currentBranch(ledger.repository)),
      likelyTarget,
    ];
    const fetched = likely.flatMap((name) => (name && isRefName(name) ? name : []));
    await fetchLedger(lock, fetched);
    let local = await loadRelay(ledger, id, fetched.slice(0, 1));
    if (local.events.length > 0) {
      await fetchLedger(lock, branchesOf(local.events));
      local = await loadRelay(ledger, id, fetched.slice(0, 1));
    }
    const into = chooseTarget(bean, { flags, config, previous: local.relay?.contract });
    const last = local.relay?.assignment.payload.branch;
    const previous =
      into && !flag ? await ownBranch(lock, local) : last && (await tipOf(ledger, last)) ? last : undefined;
    const branch = await branchToHand(ledger.repository, { flag, previous });
    const missing = [branch, into ?? branch].filter(
      (name) => ![...fetched, ...branchesOf(local.events)].includes(name),
    );
    if (missing.length > 0) await fetchLedger(lock, missing);
    if (into !== undefined) await requireTarget(lock, into, branch);
    await settleOutbox(lock, local);
    return { branch, previous: local.relay, into };
  });
}
