// `claim --next`. Nothing is reserved beforehand: the claim's own push settles each race, and the loser moves on.
import { beanAt, isClosed } from "#beans";
import { currentBranch, gitList, switchTo, tryGit } from "#git";
import { givenActor, shortActor } from "#identity";
import { type Ledger, openLedger, worksOffline } from "#ledger";
import { type ClaimOptions, type ClaimResult, claim, ledgerForSentence, requireCheckout } from "#relay/acts";
import { ANY } from "#relay/contract";
import { type EpicSentence, formatSentence, type Relay, unquoted } from "#relay/rules";
import {
  DEFAULT_EXECUTOR,
  handedBean,
  holdsClaim,
  openRelays,
  readBlockers,
  reloadRelay,
  type SyncedRelay,
} from "#relay/store";
import { BatonError, type Context, hasCode, ignoreOwnError, isKind, keepOwnError, stop } from "#system";
import { inWorkOrder, isUnder } from "./order.ts";

/** With neither, every assigned bean counts. */
export interface NextScope {
  sentence?: EpicSentence | undefined;
  under?: string | undefined;
}

const MAX_LISTED = 20;

/** A working tree that is still at work on one of these beans gets that one again, so a repeated command takes no second. */
export async function claimNext(context: Context, scope: NextScope, options: ClaimOptions): Promise<ClaimResult> {
  const { sentence } = scope;
  const ledger = await (sentence ? ledgerForSentence(context, sentence) : openLedger(context));
  const sayingOnce = withoutRepeats(context);
  function take({ id, branch }: SyncedRelay): Promise<ClaimResult> {
    return claim(sayingOnce, sentence ? formatSentence({ id, branch, repo: sentence.repo }) : id, options);
  }
  const { beans, open, all } = await loadScope(ledger, scope);
  const given = givenActor(context);
  const held = beans.find(
    ({ relay }) =>
      relay.state === "claimed" &&
      holdsClaim(ledger.repository, relay) &&
      (given ?? relay.claim?.actor) === relay.claim?.actor,
  );
  if (held) return take(held);
  // A sentence is given to the executor that the epic names, which then need not say who it is.
  const named = new Set(beans.map(({ relay }) => relay.contract.executor));
  const [only = ANY] = sentence && named.size === 1 ? named : [];
  const actor = given ?? (only === ANY ? DEFAULT_EXECUTOR : only);
  const { repository } = ledger;
  const [start, before] = await Promise.all([
    currentBranch(repository),
    gitList(repository, ["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/"]),
  ]);
  const refusals: BatonError[] = [];
  const madeBranches: string[] = [];
  async function removeMadeBranches(): Promise<void> {
    // Git keeps one that is checked out, or that has a commit which its upstream lacks.
    if (madeBranches.length > 0) await tryGit(repository, ["branch", "--quiet", "--delete", "--", ...madeBranches]);
  }
  let waiting = [...beans];
  for (let next = waiting.shift(); next !== undefined; next = waiting.shift()) {
    // A failed claim has fetched, so this clone knows what else was taken meanwhile.
    const synced = refusals.length > 0 ? await reloadRelay(next) : next;
    if ((await findObstacle(synced, { actor, open })) !== undefined) continue;
    const result = await take(synced).catch(keepOwnError);
    if (!(result instanceof BatonError)) {
      await removeMadeBranches();
      const { switched } = result;
      return switched ? { ...result, switched: { ...switched, from: start ?? null } } : result;
    }
    if (!isKind(result, "stop") || result.code === "LOCAL_WORK") throw result;
    context.progress.say(`${synced.id} is passed over: ${result.message}`);
    refusals.push(result);
    if (!before.includes(synced.branch)) madeBranches.push(synced.branch);
    // All who lost this race would otherwise meet again at the next bean, and again at the one after it.
    if (result.code === "ALREADY_CLAIMED") waiting = inWorkOrder(waiting, all, () => context.random());
  }
  if (refusals.length === 0) throw await nothingFreeError({ beans, open }, { ...scope, actor });
  if (start !== undefined) await switchTo(ledger.repository, ledger.remote, start, start);
  await removeMadeBranches();
  const refusal = refusals.find((error) => !hasCode(error, "ALREADY_CLAIMED", "NOT_OPEN", "BLOCKED"));
  throw refusal ?? (await nothingFreeError(await loadScope(ledger, scope), { ...scope, actor }));
}

/** Each try would say again, for instance, whom the command acts as. */
function withoutRepeats(context: Context): Context {
  const said = new Set<string>();
  function say(line: string): void {
    if (!said.has(line)) context.progress.say(line);
    said.add(line);
  }
  return { ...context, progress: { ...context.progress, say } };
}

interface OpenScope {
  /** In the order of work. */
  beans: SyncedRelay[];
  /** The ids of all open relays, in the scope or not. */
  open: ReadonlySet<string>;
}

async function loadScope(
  ledger: Ledger,
  { sentence, under = sentence?.epic }: NextScope,
): Promise<OpenScope & { all: Relay[] }> {
  const { relays, stale } = await openRelays(ledger);
  if (stale !== undefined && !worksOffline(ledger)) throw stale;
  const inScope = relays.filter(
    ({ relay }) =>
      (under === undefined || isUnder(relay, under)) &&
      (sentence === undefined || unquoted(relay.contract.into ?? "") === sentence.target),
  );
  const all = relays.map(({ relay }) => relay);
  return { beans: inWorkOrder(inScope, all), open: new Set(all.map(({ id }) => id)), all };
}

interface ClaimObstacle {
  kind: "held" | "blocked" | "other";
  /** It follows the bean's id. */
  reason: string;
  facts: object;
}

async function findObstacle(
  synced: SyncedRelay,
  { actor, open }: { actor: string; open: ReadonlySet<string> },
): Promise<ClaimObstacle | undefined> {
  const { state, claim, contract } = synced.relay;
  if (claim)
    return { kind: "held", reason: `is ${state}, held by ${shortActor(claim.actor)}`, facts: { holder: claim.actor } };
  if (state !== "assigned") return { kind: "other", reason: `is ${state}`, facts: {} };
  const { executor } = contract;
  if (executor !== ANY && executor !== actor)
    return { kind: "other", reason: `is for ${shortActor(executor)}`, facts: { executor } };
  try {
    requireCheckout(synced);
  } catch (error) {
    return { kind: "other", reason: `is for another checkout: ${keepOwnError(error).hint}`, facts: {} };
  }
  const blockers = await openBlockers(synced, open);
  return blockers.length > 0
    ? { kind: "blocked", reason: `waits for ${blockers.join(", ")}`, facts: { blockers } }
    : undefined;
}

/** An assignment with no target records no blockers, so its file is asked. */
async function openBlockers(synced: SyncedRelay, open: ReadonlySet<string>): Promise<string[]> {
  const { contract, assignment } = synced.relay;
  if (contract.into !== undefined) return (await readBlockers(synced)).open.map(({ id }) => id);
  const bean = await handedBean(synced).catch(ignoreOwnError);
  const blockers = [];
  for (const id of bean?.document.fields.blocked_by ?? []) {
    const location = { id, store: assignment.payload.store };
    const file = bean && (await beanAt(synced.ledger.repository, bean.commit, location).catch(ignoreOwnError));
    if (open.has(id) || (file && !isClosed(file.document.fields.status))) blockers.push(id);
  }
  return blockers;
}

async function nothingFreeError(
  { beans, open }: OpenScope,
  { sentence, under = sentence?.epic, actor }: NextScope & { actor: string },
): Promise<BatonError> {
  const facts: Record<ClaimObstacle["kind"], object[]> = { held: [], blocked: [], other: [] };
  const lines = [];
  for (const synced of beans) {
    const { id, relay } = synced;
    const obstacle = await findObstacle(synced, { actor, open });
    if (obstacle) facts[obstacle.kind].push({ id, state: relay.state, reason: obstacle.reason, ...obstacle.facts });
    lines.push(`${id} ${obstacle?.reason ?? "has just become free"}`);
  }
  const where = `${under === undefined ? "" : ` under ${under}`}${sentence ? ` into ${sentence.target}` : ""}`;
  return stop("NOTHING_FREE", beans.length > 0 ? `no bean${where} is free` : `no assigned bean${where} is open`, {
    details: [
      ...lines.slice(0, MAX_LISTED),
      ...(lines.length > MAX_LISTED ? [`and ${lines.length - MAX_LISTED} more`] : []),
    ],
    hint:
      beans.length > 0
        ? "run this again once one has landed or been released; `baton status` shows who acts next"
        : "there is nothing to do here; `baton list` shows what has landed, and what is not assigned",
    facts,
  });
}
