import type { CommittedBean } from "#beans";
import { changesBetween, hasCommit, requireLfsUploaded, untrackedPaths } from "#git";
import { interruptedEvent, type Ledger, pushIfReachable, worksOffline } from "#ledger";
import { IN_PLACE, READY_TAG } from "#relay/contract";
import { measureInputs, requirePinsMatch } from "#relay/inputs";
import {
  counted,
  failingNames,
  lineOf,
  nameIn,
  type PayloadOf,
  type Relay,
  type RelayEventOf,
  workLines,
  workWarnings,
} from "#relay/rules";
import {
  codeBetween,
  commitDelivery,
  createRelayEvent,
  deliveryPath,
  describeArrival,
  openToWork,
  type Publication,
  postIfBlocked,
  recordEvent,
  republish,
  requireHolder,
  requireTextsFit,
  reviseBean,
  type SyncedRelay,
  threadOf,
  unalteredBean,
  unreadNotes,
  withEvidence,
  withoutReadyTag,
  worksHere,
} from "#relay/store";
import { BatonError, hasCode, ignoreOwnError, stop } from "#system";
import { commitToCheck } from "./checks/clone.ts";
import { resultLines } from "./checks/report.ts";
import {
  type CheckOutcome,
  type CheckReport,
  type ProofShortfall,
  pinnedFiles,
  proseItemNames,
  type RunChecksOptions,
  resultsWithoutRunning,
  runChecks,
} from "./checks/run.ts";
import { pinContent } from "./here/content.ts";
import { keepCheckedCommits } from "./keep-refs.ts";
import type { FindFeedback } from "./log.ts";
import { pushWork } from "./push/work.ts";
import { howToPush, uncheckedWork, unpushedHere, unpushedInCopies } from "./unpushed.ts";
import type { TrustOption } from "./verify/gates.ts";

export interface ReadyOptions extends TrustOption {
  message: string | undefined;
  push: boolean;
  /** Asks for proof where the contract does not. */
  prove: boolean;
  leaveBehind: boolean;
  unchecked: string | undefined;
  explanation: string | undefined;
  confirm: readonly string[];
  branch: string | undefined;
}

/** What the evidence records of the work's review. */
export type ReviewLinks = Pick<PayloadOf<"relay.ready">, "revision" | "after_forms">;

/** The part that a review takes in `ready`. */
export interface ReadyHooks {
  findFeedback: FindFeedback;
  /** Runs once the work has passed, before its evidence is written. */
  submit(synced: SyncedRelay, work: { actor: string; report: CheckReport }): Promise<ReviewLinks>;
}

export interface ReadyResult extends CheckReport, Pick<ReviewLinks, "revision"> {
  id: string;
  line: string;
  verifier: string;
  /** False offline: the evidence waits for `baton sync`. */
  delivered: boolean;
  /** Under `--here`: the file that carries the evidence, and what has to happen for it to arrive. */
  delivery?: string;
  arrival?: string;
}

export async function ready(ledger: Ledger, input: string, options: ReadyOptions & ReadyHooks): Promise<ReadyResult> {
  requireTextsFit({
    "the message": options.message,
    "--unchecked": options.unchecked,
    "--explain": options.explanation,
  });
  const opened = await openToWork(ledger, input, { branch: options.branch, listsAll: true });
  options.requireTrusted?.(opened);
  const synced = options.push ? await pushWork(opened, options.findFeedback) : opened;
  options.requireTrusted?.(synced);
  try {
    return await giveEvidence(synced, options);
  } finally {
    // The push's line usually goes out with the evidence, and then this sends nothing.
    if (synced !== opened && threadOf(synced.relay) === undefined) await pushIfReachable(ledger);
  }
}

async function giveEvidence(synced: SyncedRelay, options: ReadyOptions & ReadyHooks): Promise<ReadyResult> {
  const { ledger, id, relay } = synced;
  const { actor, claim } = requireHolder(synced, "relay.ready");
  for (const note of unreadNotes(synced, actor))
    ledger.context.progress.warn(`you have not read: ${lineOf(id, note.event)}`);
  const verdicts = { confirmed: proseItemNames(relay, options.confirm), rejected: [] };
  const offline = worksOffline(ledger);
  const unpushed = offline
    ? await uncheckedWork(synced)
    : [...(await unpushedHere(synced)), ...(await unpushedInCopies(synced))];
  if (unpushed.length > 0 && !options.leaveBehind) {
    const shared = ledger.remote && !offline ? "pushed" : "committed";
    const where = offline && !worksHere(synced) ? "on the branch that is checked" : shared;
    throw stop("UNPUSHED_WORK", `there is work here that is not ${where}, so the verifier would not see it`, {
      details: unpushed.slice(0, 20),
      hint: `commit it${ledger.remote && !offline && !options.push ? ` and \`${(await howToPush(synced)).command}\`` : ""}, or add --leave-behind if it is no part of the work`,
      facts: { id, unpushed },
    });
  }
  if (!offline && ledger.remote && synced.tip)
    await requireLfsUploaded(ledger.repository, ledger.remote, {
      base: relay.assignment.payload.base,
      commit: synced.tip,
    });
  const content = worksHere(synced) ? await pinContent(synced) : undefined;
  const { report, shortfall } = await postIfBlocked(synced, { actor, step: "ready" }, async () => {
    await unalteredBean(synced);
    const inputs = await measureInputs(synced, { except: pinnedFiles(relay).map(({ name }) => name) });
    requirePinsMatch(synced, inputs, "inputs");
    const checked: CheckOutcome =
      options.unchecked === undefined
        ? await requireChecksPass(synced, { verdicts, prove: options.prove || relay.contract.proof !== undefined })
        : {
            report: {
              commits: [await commitToCheck(synced)],
              inputs: [],
              results: resultsWithoutRunning(relay, verdicts),
            },
          };
    return { ...checked, report: { ...checked.report, inputs: [...inputs, ...checked.report.inputs] } };
  });
  const untracked = relay.contract.check_on === IN_PLACE ? [] : (await untrackedPaths(ledger.repository)).slice(0, 20);
  const unchanged = (await ignoresRequest(synced, report)) || undefined;
  for (const warning of workWarnings({ ...report, untracked, unchanged })) ledger.context.progress.warn(warning);
  // This is the executor's to mend or explain, so it is not posted as a stop.
  if (shortfall && options.explanation === undefined) throw notProvenError(synced, report, shortfall);
  const { message, unchecked, explanation } = options;
  const left_behind = unpushed.slice(0, 20);
  const payload = {
    assignment: relay.assignment.id,
    claim,
    ...report,
    message,
    unchecked,
    left_behind,
    untracked,
    explanation,
    unchanged,
    content,
    ...(await options.submit(synced, { actor, report })),
  };
  if (offline && !content) await keepCheckedCommits(synced, report.commits);
  const event = offline
    ? await recordEvidence(synced, actor, { ...payload, offline })
    : await publishEvidence(synced, actor, payload);
  const { commits, inputs, results, change, proof, revision } = event.payload;
  const measured = { commits, inputs, results, change, proof, untracked, explanation, revision };
  return {
    id,
    line: lineOf(id, event),
    verifier: nameIn(relay, "verifier"),
    delivered: !offline,
    ...(content && { delivery: deliveryPath(id), arrival: describeArrival(ledger, id) }),
    ...measured,
  };
}

/** A delivery keeps the evidence that this command recorded for the same files before it was cut short. */
async function recordEvidence(
  synced: SyncedRelay,
  actor: string,
  payload: PayloadOf<"relay.ready">,
): Promise<RelayEventOf<"relay.ready">> {
  const earlier = payload.content && interruptedEvent(synced.ledger.context, counted(synced), "relay.ready");
  if (!earlier || earlier.payload.content?.tree !== payload.content?.tree)
    return (await recordEvent(synced, { type: "relay.ready", actor, payload })).event;
  await commitDelivery(synced.ledger, synced.id);
  return earlier;
}

async function ignoresRequest(synced: SyncedRelay, { commits: [work] }: CheckReport): Promise<boolean> {
  const { ledger, relay } = synced;
  const before = counted(synced).findLast((event) => event.type === "relay.ready")?.payload.commits[0];
  if (!relay.changes || relay.changes.payload.cause === "new-code" || !work || !before) return false;
  const range = { from: before.commit, to: work.commit };
  return (
    (await hasCommit(ledger.repository, range.from)) &&
    (await hasCommit(ledger.repository, range.to)) &&
    (await codeBetween(synced, range)).length === 0
  );
}

function notProvenError({ id }: SyncedRelay, report: CheckReport, { summary, details }: ProofShortfall): BatonError {
  const remedy =
    report.proof?.verdict === "weakened"
      ? "put the existing tests, and what runs them, back as they were, and make the code pass them. If a test is wrong, or what it tests is meant to change"
      : "deliver the work with a test that fails without it. If no test can";
  return stop("NOT_PROVEN", `the checks of ${id} pass, but the work is ${summary}`, {
    details: [...workLines({ ...report, proof: undefined }), ...details],
    hint: `${remedy}, say why: \`baton ready ${id} --explain "…"\``,
    facts: { id, ...report },
  });
}

/** Stops if the contract was amended while the checks ran, since their results no longer apply. */
export function requireSameContract(checked: Relay, current: Relay): void {
  if (Bun.deepEquals(checked.contract, current.contract)) return;
  throw stop("AMENDED", `the contract of ${current.id} changed while the checks ran`, {
    hint: `read \`baton log ${current.id}\`, and run the command again`,
  });
}

async function requireChecksPass(synced: SyncedRelay, options: RunChecksOptions): Promise<CheckOutcome> {
  const { id } = synced;
  const offline = worksOffline(synced.ledger);
  const hint = `mend it, commit${offline ? "" : " and push"}, and run \`baton ready ${id}\` again`;
  const outcome = await runChecks(synced, options).catch((error: unknown) => {
    if (!hasCode(error, "SETUP_FAILED", "CLONE_FAILED")) throw error;
    throw error.with({ kind: "failed", hint, facts: { id } });
  });
  const { report } = outcome;
  const failing = failingNames(report.results);
  if (failing.length === 0) return outcome;
  const where =
    report.commits[0]?.ref === "HEAD"
      ? "in this working tree"
      : `on a fresh clone of what is ${offline ? "committed" : "pushed"}`;
  throw new BatonError("CHECK_FAILED", `${failing.join(", ")} failed ${where}`, {
    kind: "failed",
    details: resultLines(report.results),
    hint: `${hint}; if it passes here, it needs a file that is not committed`,
    facts: { id, ...report },
  });
}

function publishEvidence(
  synced: SyncedRelay,
  actor: string,
  payload: PayloadOf<"relay.ready">,
): Promise<RelayEventOf<"relay.ready">> {
  return republish(synced, async (current) => {
    const event = await createRelayEvent(current, { actor, type: "relay.ready", payload });
    requireSameContract(synced.relay, current.relay);
    const bean = await unalteredBean(current);
    const earlier = current.relay.ready;
    if (earlier !== undefined && (await isSameEvidence(current, bean, [earlier.payload, event.payload])))
      return { result: earlier };
    return { publication: evidencePublication(current, bean, event), result: event };
  });
}

/** `inputs` are the pins as they were last measured, which for evidence that was given offline is at its delivery. */
export function evidencePublication(
  current: SyncedRelay,
  bean: CommittedBean,
  event: RelayEventOf<"relay.ready">,
  inputs = event.payload.inputs,
): Publication {
  const shown = { ...event, payload: { ...event.payload, inputs } };
  return reviseBean(current, bean, {
    subject: `Mark ${current.id} ready to close`,
    event,
    fields: { status: "in-progress", tags: [...withoutReadyTag(bean), READY_TAG] },
    body: (body) => withEvidence(body, shown, current),
  });
}

/** Whether `ready` would only repeat the last evidence. The commit that published that evidence is not new work. */
async function isSameEvidence(
  { ledger }: SyncedRelay,
  bean: CommittedBean,
  payloads: readonly PayloadOf<"relay.ready">[],
): Promise<boolean> {
  const [earlier, later] = payloads.map(
    ({ commits: [work, ...companions], results, message, unchecked, explanation, proof, revision }) => ({
      work: work?.commit,
      rest: [
        companions,
        message,
        unchecked,
        explanation,
        proof?.verdict,
        revision,
        results.map(({ name, command, status }) => [name, command, status]),
      ],
    }),
  );
  if (!bean.document.fields.tags.includes(READY_TAG) || !Bun.deepEquals(earlier?.rest, later?.rest)) return false;
  if (earlier?.work === later?.work) return true;
  if (earlier?.work === undefined || later?.work !== bean.commit) return false;
  const changes = await changesBetween(ledger.repository, earlier.work, later.work).catch(ignoreOwnError);
  return changes?.every(({ path }) => path === bean.file.path) ?? false;
}
