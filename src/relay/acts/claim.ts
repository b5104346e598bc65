import { type CommittedBean, isClosed, readDocument } from "#beans";
import { committer, currentBranch, recordIgnored, switchTo } from "#git";
import { givenActor, shortActor, signerFromSeed } from "#identity";
import type { Ledger } from "#ledger";
import { openLedger, worksOffline } from "#ledger";
import { topBlocks } from "#markdown";
import { type Baseline, baselineEvent, listBaselineRefs } from "#relay/audit";
import { type InputOptions, measureInputs, measurementLines, postponedPins, requirePinsMatch } from "#relay/inputs";
import {
  lineOf,
  type Measurement,
  objectionError,
  type PayloadOf,
  parseSentence,
  type RelayEventOf,
  requireTakeover,
  requireTurn,
  type Sentence,
  turnObjection,
} from "#relay/rules";
import {
  accountFor,
  createRelayEvent,
  DEFAULT_EXECUTOR,
  handedBean,
  holdsClaim,
  isProvisional,
  markAllButNotesRead,
  mayWorkHere,
  openRelay,
  otherTreeHint,
  type Publication,
  postIfBlocked,
  presumedExecutor,
  recordEvent,
  republish,
  reviseBean,
  type SyncedRelay,
  tellCoordinator,
  unalteredBean,
  unreadNotes,
  updateHolding,
  withHolderNote,
  withoutPublishing,
  worksHere,
} from "#relay/store";
import { type Context, decodeText, hasCode, randomToken, redact, shellWord, stop } from "#system";
import { writeShortBrief } from "./assign/short-brief.ts";
import {
  checkOutHandedBranch,
  ledgerForSentence,
  ledgerOfAssignedRepository,
  rememberRemote,
  requireCheckout,
  requireSentence,
} from "./checkout.ts";
import { checkedTipAtClaim } from "./checks/base.ts";
import { enterHereIfNeeded, mergeHandedBranch } from "./here/enter.ts";
import { guardPushes, requireUnblocked, warnOfBlockers, withTargetMerged } from "./start-branch.ts";
import { howToPush } from "./unpushed.ts";
import type { TrustOption } from "./verify/gates.ts";

export interface ClaimOptions extends Pick<InputOptions, "copies" | "confirm" | "clone">, TrustOption {
  branch: string | undefined;
  /** Stays on the current branch, and sends everything in a delivery. */
  here?: boolean;
}

export interface ClaimResult {
  id: string;
  actor: string;
  claim: string;
  /** Whether this working tree held it before this command. */
  already: boolean;
  /** Whether it was made offline, and may still lose. */
  provisional: boolean;
  /** Whether it was made with `--here`. */
  here?: true;
  /** The pins that are left for `baton sync` to measure. */
  unmeasured: string[];
  branch: string;
  path: string;
  line: string;
  inputs: Measurement[];
  /** The bean's whole file. */
  text: string;
  /** Set if it changed the branch that is checked out. `from` is null for a detached HEAD. */
  switched?: { from: string | null; to: string };
  /** What the executor needs of that file. It is no part of the JSON, and is made only if it is printed. */
  shortBrief(): string;
}

/** `target` is an id or the sentence. */
export async function claim(context: Context, target: string, options: ClaimOptions): Promise<ClaimResult> {
  const sentence = parseSentence(target);
  const usual =
    sentence === undefined ? await openLedger(context) : await ledgerForSentence(context, sentence, options);
  setTimeout(warmUpLibraries, 8).unref();
  const input = sentence?.id ?? target;
  const where = { likely: sentence?.branch, branch: options.branch, listsAll: true };
  function open(from: Ledger): Promise<SyncedRelay> {
    const allowStale = worksOffline(from) || options.here === true || mayWorkHere(from.repository, input);
    return openRelay(from, input, { ...where, allowStale }).catch((error: unknown) =>
      explainOpenError(error, from, sentence),
    );
  }
  const first = await open(usual);
  const upstream = sentence === undefined ? await ledgerOfAssignedRepository(first) : undefined;
  const fetching = await enterHereIfNeeded(upstream ? await open(upstream) : first, { ...where, here: options.here });
  const synced = withoutPublishing(fetching);
  const { ledger } = synced;
  options.requireTrusted?.(synced);
  const actor = presumedExecutor(synced);
  const held = claimHeldHere(synced, actor);
  if (held !== undefined) {
    context.progress.say(`This working tree already holds ${synced.id}, as ${shortActor(actor)}.`);
    await guardPushes(synced);
    if (options.clone || options.copies?.length || options.confirm?.length)
      requirePinsMatch(synced, await measureInputs(synced, options), "inputs");
    return claimResult(synced, held, await handedBean(synced));
  }
  // Waiting for a blocker is the plan, so it is not posted as a stop.
  await requireUnblocked(synced);
  if (givenActor(context) === undefined) context.progress.say(`No --as was given, so you act as ${shortActor(actor)}.`);
  const start = await currentBranch(ledger.repository);
  const result = await postIfBlocked(synced, { actor, step: "claim" }, async () => {
    requireCheckout(synced);
    requireNotHeldBySelf(synced, actor);
    requireTurn(synced.relay, "relay.claim", actor);
    requireSentence(synced, sentence);
    const bean = await claimableBean(synced);
    // The baseline must be taken just before the claim, so it is taken this early only if there are no inputs to
    // measure.
    const isQuick = synced.relay.contract.inputs.length === 0 && !worksOffline(ledger);
    const [remotes] = await Promise.all([
      isQuick ? listBaselineRefs(synced, { justFetched: true }) : undefined,
      worksHere(synced) ? mergeHandedBranch(synced, fetching.ledger) : checkOutHandedBranch(synced),
    ]);
    await warnOfBlockers(synced, bean);
    const inputs = await measureInputs(synced, { ...options, atClaim: true });
    requirePinsMatch(synced, inputs, "claim");
    if (synced.relay.contract.inputs.length > 0 || inputs.some(({ status }) => status !== "match"))
      for (const line of measurementLines(inputs)) context.progress.say(line);
    const request = { actor, token: randomToken(8), inputs };
    return worksOffline(ledger) ? claimOffline(synced, request) : publishClaim(synced, request, remotes);
  }).catch((error: unknown) => leaveRefusedClaim(error, synced, { start, target }));
  await settleIn(synced, actor);
  if (sentence ?? upstream) await rememberRemote(ledger);
  if (!worksHere(synced)) await warnIfDiverted(synced);
  const end = await currentBranch(ledger.repository);
  return end === undefined || end === start ? result : { ...result, switched: { from: start ?? null, to: end } };
}

/** A platform takes only the branch that it has made, so the agent must not be left on another. */
async function leaveRefusedClaim(
  error: unknown,
  { ledger: { repository, remote } }: SyncedRelay,
  { start, target }: { start: string | undefined; target: string },
): Promise<never> {
  if (!hasCode(error, "PUSH_REFUSED")) throw error;
  if (start !== undefined) await switchTo(repository, remote, start);
  const here = `baton claim ${shellWord(target)} --here`;
  throw error.with({
    hint: `if you may push only a branch of your own, or nothing, as in a hosted sandbox, run \`${here}\`. Otherwise ${error.hint}`,
  });
}

/** Makes throwaway calls, so that the markdown, signing and redaction code initialises during the fetch. */
function warmUpLibraries(): void {
  topBlocks("## Brief\n\n- *Do* `this`");
  signerFromSeed(new Uint8Array(32));
  redact("A title");
}

/** Adds `--offline` to the hint if the remote is down. A missing bean becomes a stop, so that no agent creates it. */
function explainOpenError(error: unknown, { remote }: Ledger, sentence: Sentence | undefined): never {
  if (hasCode(error, "UNREACHABLE"))
    throw error.with({
      hint: `${error.hint}; or add --offline for a provisional claim, or --here in a hosted sandbox`,
    });
  if (!hasCode(error, "NOT_ASSIGNED")) throw error;
  throw stop("BEAN_MISSING", `the bean is missing: ${error.message}`, {
    hint:
      remote === undefined && sentence
        ? `this clone has no remote, so it must be started from the branch ${sentence.branch}; do not create the bean`
        : error.hint,
  });
}

/**
 * An executor that lost its working tree has to be told how to get its own claim back. Every executor without a name is
 * the same actor, so that one has more likely lost a race.
 */
function requireNotHeldBySelf(synced: SyncedRelay, actor: string): void {
  const isSelf = synced.relay.claim?.actor === actor && actor !== DEFAULT_EXECUTOR;
  const problem =
    isSelf && synced.relay.handoff === undefined && turnObjection(synced.relay, { type: "relay.claim", actor });
  if (problem)
    throw objectionError({ ...problem, hint: otherTreeHint(synced) }, synced.relay, { state: synced.relay.state });
}

export function claimHeldHere({ ledger, relay }: SyncedRelay, actor: string): RelayEventOf<"relay.claim"> | undefined {
  return relay.claim?.actor === actor && holdsClaim(ledger.repository, relay) ? relay.claim : undefined;
}

export async function claimableBean(synced: SyncedRelay): Promise<CommittedBean> {
  const bean = await unalteredBean(synced);
  const { status } = bean.document.fields;
  if (!isClosed(status)) return bean;
  throw stop("NOT_OPEN", `${synced.id} was set to ${status} after it was assigned`, {
    hint: tellCoordinator(synced.relay),
  });
}

interface ClaimRequest {
  actor: string;
  token: string;
  inputs: Measurement[];
  /** The handoff from which it takes a live claim over. */
  handoff?: string;
}

/** Takes a live claim over from its holder's handoff. The handoff's work must be checked out already. */
export async function takeOver(
  synced: SyncedRelay,
  { handoff, actor, ...options }: Omit<ClaimOptions, "branch"> & { handoff: string; actor: string },
): Promise<ClaimResult> {
  await recordIgnored(synced.ledger.repository);
  const inputs = await measureInputs(synced, { ...options, atClaim: true });
  requirePinsMatch(synced, inputs, "resume --claim");
  for (const line of measurementLines(inputs)) synced.ledger.context.progress.say(line);
  const result = await publishClaim(synced, { actor, token: randomToken(8), inputs, handoff });
  await settleIn(synced, actor);
  await warnIfDiverted(synced);
  return result;
}

async function settleIn(synced: SyncedRelay, actor: string): Promise<void> {
  markAllButNotesRead(synced, actor);
  await guardPushes(synced);
  if (unreadNotes(synced, actor).length > 0)
    synced.ledger.context.progress.warn(`a note corrects this bean: read \`baton log ${synced.id}\``);
}

async function warnIfDiverted(synced: SyncedRelay): Promise<void> {
  const { progress } = synced.ledger.context;
  const { command, divertedTo } = await howToPush(synced);
  if (divertedTo !== undefined)
    progress.warn(`a plain \`git push\` here goes to ${divertedTo}; push this work with \`${command}\``);
}

async function publishClaim(synced: SyncedRelay, request: ClaimRequest, baseline?: Baseline): Promise<ClaimResult> {
  const { actor, token, handoff } = request;
  const [remotes, account, check_tip] = await Promise.all([
    baseline ?? listBaselineRefs(synced),
    accountFor(synced.ledger, synced.relay),
    checkedTipAtClaim(synced),
  ]);
  return republish(synced, async (current) => {
    const held = claimHeldHere(current, actor);
    if (held !== undefined) return { result: claimResult(current, held, await handedBean(current)) };
    if (handoff === undefined) requireTurn(current.relay, "relay.claim", actor);
    else requireTakeover(current.relay, actor, handoff);
    const atTip = await claimableBean(current);
    // A successor goes on from the same base, so the target is not merged in.
    const bean = handoff === undefined ? await withTargetMerged(current, atTip) : atTip;
    const payload = { ...claimPayload(synced, bean, request), account, check_tip, handoff };
    const event = await createRelayEvent(current, { actor, type: "relay.claim", payload });
    await rememberClaim(current, token);
    const publication = await claimPublication(current, bean, { event, actor, remotes });
    return { publication, result: claimResult(current, event, { ...bean, bytes: publication.bytes }) };
  });
}

async function claimOffline(synced: SyncedRelay, request: ClaimRequest): Promise<ClaimResult> {
  const bean = await handedBean(synced);
  await rememberClaim(synced, request.token);
  const payload = { ...claimPayload(synced, bean, request), offline: true, here: worksHere(synced) || undefined };
  const { event } = await recordEvent(synced, { actor: request.actor, type: "relay.claim", payload });
  synced.ledger.context.progress.warn(
    worksHere(synced)
      ? "this claim is provisional: nobody can see it, and someone else may claim first"
      : "this claim is provisional: someone else may claim first, and only `baton sync` finds out",
  );
  return claimResult(synced, event, bean);
}

function claimPayload(
  { ledger, relay }: SyncedRelay,
  bean: CommittedBean,
  { token, inputs }: ClaimRequest,
): PayloadOf<"relay.claim"> {
  const { title } = bean.document.fields;
  const { email } = committer(ledger.repository);
  return { assignment: relay.assignment.id, claim: token, inputs, title, tip: bean.commit, committer: email };
}

function rememberClaim({ ledger, relay }: SyncedRelay, token: string): Promise<void> {
  return updateHolding(ledger, relay, ({ claims }) => ({ claims: [...new Set([...claims, token])] }));
}

export async function claimPublication(
  current: SyncedRelay,
  bean: CommittedBean,
  { event, ...baseline }: { event: RelayEventOf<"relay.claim">; actor: string; remotes: Baseline },
): Promise<Publication & { bytes: Uint8Array }> {
  const change = {
    subject: `Claim ${current.id}`,
    event,
    fields: { status: "in-progress" },
    body: (body: string) => withHolderNote(body, event),
  };
  return { ...reviseBean(current, bean, change), extraEvents: [await baselineEvent(current, event, baseline)] };
}

/** `synced` is the relay from before this command wrote anything. */
function claimResult(synced: SyncedRelay, event: RelayEventOf<"relay.claim">, bean: CommittedBean): ClaimResult {
  const { id, branch, relay } = synced;
  const { claim, inputs } = event.payload;
  const already = relay.claim?.id === event.id;
  const provisional = isProvisional(synced) || (!already && worksOffline(synced.ledger));
  return {
    id,
    actor: event.actor,
    claim,
    already,
    provisional,
    ...(worksHere(synced) && { here: true }),
    unmeasured: postponedPins(synced, inputs),
    branch,
    path: bean.file.path,
    line: lineOf(id, event),
    inputs,
    text: decodeText(bean.bytes),
    shortBrief: () => writeShortBrief(synced, readDocument(bean.bytes, bean.file.path), { provisional }),
  };
}
