import { join } from "node:path";
import type { Committed } from "../beans/committed.ts";
import { findStore, pathsWithId } from "../beans/store.ts";
import { committer } from "../git/commit.ts";
import { follow } from "../git/follow.ts";
import { repositoryName } from "../git/names.ts";
import { chooseRemote, nameOfRepository, remotesOf } from "../git/remote.ts";
import { findRepository, withRepositoryLock } from "../git/repository.ts";
import { git } from "../git/run.ts";
import { switchTo } from "../git/switch.ts";
import { givenActor } from "../identity/actor.ts";
import { shortActor } from "../identity/actor-id.ts";
import { type Ledger, ledgerOf, openLedger } from "../ledger/ledger.ts";
import type { Context } from "../system/context.ts";
import { BatonError, stop } from "../system/error.ts";
import { realPath, slashPath } from "../system/files.ts";
import { decodeText, shellWord } from "../system/text.ts";
import { randomToken } from "../system/token.ts";
import { makeEvent } from "./act.ts";
import { presumedExecutor } from "./acting.ts";
import { type Baseline, baselineEntry, surveyRefs } from "./audit/baseline.ts";
import { requireTurn } from "./authority.ts";
import type { EventOf, Measurement } from "./events.ts";
import { duplicated, handedBean, requireUnaltered, tellCoordinator } from "./handed.ts";
import { holdsClaim, updateHolding } from "./holding.ts";
import { lineOf } from "./lines.ts";
import { type Opened, openRelay } from "./open.ts";
import { contractPath } from "./pins/copy.ts";
import { measurementLines, requireSound, type SurveyOptions, surveyInputs } from "./pins/survey.ts";
import { reportingStops } from "./post.ts";
import { withHolderNote } from "./record.ts";
import { republish, revise } from "./revise.ts";
import { parseSentence, type Sentence } from "./sentence.ts";
import { pullCommand } from "./settle.ts";
import { markRead, unreadNotes } from "./unread.ts";

export interface ClaimOptions extends Pick<SurveyOptions, "copies" | "confirm" | "clone"> {
  branch: string | undefined;
}

export interface Claimed {
  id: string;
  actor: string;
  claim: string;
  /** Whether this working tree held it before this command. */
  already: boolean;
  branch: string;
  path: string;
  line: string;
  inputs: Measurement[];
  /** The bean's whole file. */
  text: string;
}

/** `target` is an id or the sentence. */
export async function claim(context: Context, target: string, options: ClaimOptions): Promise<Claimed> {
  const sentence = parseSentence(target);
  const ledger = sentence === undefined ? await openLedger(context) : await ledgerNamed(context, sentence);
  const opened = await openRelay(ledger, sentence?.id ?? target, {
    likely: sentence?.branch,
    branch: options.branch,
  }).catch(asStop);
  const actor = presumedExecutor(opened);
  const held = heldBy(opened, actor);
  if (held !== undefined) {
    context.progress.say(`This working tree already holds ${opened.id}, as ${shortActor(actor)}.`);
    if (options.clone || options.copies?.length || options.confirm?.length)
      requireSound(opened, await surveyInputs(opened, options), "inputs");
    return claimed(opened, { event: held, bean: await handedBean(opened), already: true });
  }
  if (givenActor(context) === undefined) context.progress.say(`No actor was given, so you act as ${actor}.`);
  const result = await reportingStops(opened, { actor, step: "claim" }, async () => {
    requireCheckout(opened);
    requireTurn(opened.relay, "relay.claim", actor);
    requireSentence(opened, sentence);
    await claimableBean(opened);
    await goToBranch(opened);
    const inputs = await surveyInputs(opened, { ...options, atClaim: true });
    requireSound(opened, inputs, "claim");
    for (const line of measurementLines(inputs)) context.progress.say(line);
    return takeClaim(opened, actor, { inputs, remotes: await surveyRefs(opened) });
  });
  markRead(
    opened,
    actor,
    opened.history.filter(({ event }) => event.type !== "relay.note"),
  );
  if (unreadNotes(opened, actor).length > 0)
    context.progress.warn(`a note corrects this bean: read \`baton log ${opened.id}\``);
  if (sentence !== undefined) await rememberRemote(ledger);
  return result;
}

/** The ledger that is shared through the remote which the sentence names. */
async function ledgerNamed(context: Context, { repo }: Sentence): Promise<Ledger> {
  const repository = await findRepository(context);
  const hint = `go to a checkout of ${repo}, or clone it, and run the same command there`;
  if (repository === undefined)
    throw stop("WRONG_REPOSITORY", `wrong repository: ${context.directory} is not in one`, { hint });
  const remotes = remotesOf(repository);
  const isMeant = (name: string): boolean => name.toLowerCase() === repositoryName(repo).toLowerCase();
  const meant = remotes.filter(({ url }) => isMeant(repositoryName(url)));
  const names =
    remotes.length > 0 ? remotes.map(({ url }) => repositoryName(url)) : [nameOfRepository(repository, undefined)];
  if (names.some(isMeant)) return ledgerOf(repository, meant.find(({ name }) => name === "origin") ?? meant[0]);
  throw stop("WRONG_REPOSITORY", `wrong repository: the sentence names ${repo}, and this is ${names.join(" or ")}`, {
    hint,
    facts: { expected: repo, have: names },
  });
}

/** In a fork, the sentence names the upstream, and the commands that follow are given no sentence. */
async function rememberRemote({ repository, remote, context }: Ledger): Promise<void> {
  if (remote === undefined || remotesOf(repository).length === 1) return;
  const usual = await chooseRemote(repository).catch((error: unknown) =>
    error instanceof BatonError ? undefined : Promise.reject(error),
  );
  if (usual?.name === remote.name) return;
  await git(repository, ["config", "baton.remote", remote.name]);
  context.progress.say(`Baton now uses the remote ${remote.name} here (git config baton.remote).`);
}

/** For an executor, a bean that is not there is a reason to stop, and never one to make it. */
function asStop(error: unknown): never {
  if (!(error instanceof BatonError) || error.code !== "NOT_ASSIGNED") throw error;
  throw stop("BEAN_MISSING", `the bean is missing: ${error.message}`, { hint: error.hint });
}

function heldBy({ ledger, relay }: Opened, actor: string): EventOf<"relay.claim"> | undefined {
  return relay.claim?.actor === actor && holdsClaim(ledger.repository, relay) ? relay.claim : undefined;
}

function requireCheckout({ ledger, relay }: Opened): void {
  const { top } = ledger.repository;
  const { checkout, not_checkout } = relay.contract;
  const isHere = (path: string): boolean => realPath(contractPath(ledger, path)) === top;
  if (checkout === undefined ? !not_checkout.some(isHere) : isHere(checkout)) return;
  const rule = checkout === undefined ? "is not to be done there" : `is to be done in ${checkout}`;
  throw stop("WRONG_CHECKOUT", `wrong checkout: this is ${top}, and ${relay.id} ${rule}`, {
    hint:
      checkout === undefined
        ? "run the same command in another checkout"
        : `\`cd ${shellWord(checkout)}\`, and run the same command there`,
    facts: { expected: checkout ?? null, have: top },
  });
}

function requireSentence({ id, relay, branch }: Opened, sentence: Sentence | undefined): void {
  if (sentence === undefined || [branch, relay.assignment.payload.branch].includes(sentence.branch)) return;
  throw stop("WRONG_BRANCH", `the sentence names the branch ${sentence.branch}, but ${id} is handed on ${branch}`, {
    hint: `the sentence is mistyped or out of date; \`baton sentence ${id}\` prints the current one`,
  });
}

async function claimableBean(opened: Opened): Promise<Committed> {
  const bean = await handedBean(opened);
  requireUnaltered(opened.relay, bean);
  const { status } = bean.document.fields;
  if (status !== "completed" && status !== "scrapped") return bean;
  throw stop("NOT_OPEN", `${opened.id} was set to ${status} after it was assigned`, {
    hint: tellCoordinator(opened.relay),
  });
}

async function goToBranch({ ledger, relay, branch, tip }: Opened): Promise<void> {
  const { repository, remote, context } = ledger;
  const { store: folder } = relay.assignment.payload;
  const obstacle = await withRepositoryLock(
    repository,
    async () =>
      (await switchTo(repository, remote, branch)) ??
      (tip === undefined ? undefined : follow(repository, { branch, commit: tip })),
  );
  if (obstacle !== undefined) {
    throw stop("LOCAL_WORK", `cannot bring this checkout to the tip of ${branch} without losing work`, {
      details: obstacle.reasons,
      hint: `commit or stash that work${remote ? `, or merge it with \`${pullCommand(remote.name, branch)}\`` : ""}, and claim again`,
    });
  }
  const store = findStore({ ...context, settings: { ...context.settings, beansPath: join(repository.top, folder) } });
  const paths = store === undefined ? [] : pathsWithId(store, relay.id);
  if (paths.length > 1)
    throw duplicated(
      relay,
      paths.map((path) => slashPath(repository.top, path)),
    );
}

function takeClaim(
  opened: Opened,
  actor: string,
  { inputs, remotes }: { inputs: Measurement[]; remotes: Baseline },
): Promise<Claimed> {
  const token = randomToken(8);
  return republish(opened, async (current) => {
    const held = heldBy(current, actor);
    if (held !== undefined)
      return { result: claimed(current, { event: held, bean: await handedBean(current), already: true }) };
    requireTurn(current.relay, "relay.claim", actor);
    const bean = await claimableBean(current);
    const payload = {
      assignment: opened.relay.assignment.id,
      claim: token,
      inputs,
      title: bean.document.fields.title,
      tip: bean.commit,
      committer: committer(current.ledger.repository).email,
    };
    const event = await makeEvent(current, actor, { type: "relay.claim", payload });
    updateHolding(current.ledger.repository, current.relay, ({ claims }) => ({
      claims: [...new Set([...claims, token])],
    }));
    const publication = revise(current, bean, {
      subject: `Claim ${current.id}`,
      event,
      fields: { status: "in-progress" },
      body: (body) => withHolderNote(body, event),
    });
    return {
      publication: { ...publication, companions: [await baselineEntry(current, event, remotes)] },
      result: claimed(current, { event, bean: { ...bean, bytes: publication.bytes }, already: false }),
    };
  });
}

function claimed(
  { id, branch }: Opened,
  found: { event: EventOf<"relay.claim">; bean: Committed; already: boolean },
): Claimed {
  const { event, bean, already } = found;
  const { claim, inputs } = event.payload;
  return {
    id,
    actor: event.actor,
    claim,
    already,
    branch,
    path: bean.file.path,
    line: lineOf(id, event),
    inputs,
    text: decodeText(bean.bytes),
  };
}
