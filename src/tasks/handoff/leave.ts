// `handoff`: choosing the bean to anchor it to, filling it in from that bean, and writing it.
import { mkdirSync } from "node:fs";
import {
  createBean,
  findStore,
  findStoreInRepository,
  isClosed,
  listFiles,
  readAllBeans,
  type Store,
  withoutPrefix,
} from "#beans";
import { findRepository, type Repository, topOrHere } from "#git";
import {
  composeHandoff,
  currentBranchNames,
  detectSeam,
  type HandoffPayload,
  type HandoffRequest,
  handoffMarkdown,
  inheritedFields,
  loadHandoffs,
  mergeFields,
  recordHandoff,
  redactedBranchName,
  type Seam,
  saveState,
  writeHandoffFile,
} from "#handoff";
import {
  fetchLedger,
  heldSnapshotsError,
  type Ledger,
  ledgerOf,
  pushLedger,
  sendSnapshots,
  withRemoteLock,
} from "#ledger";
import { listItem } from "#markdown";
import { offerClaim } from "#relay/acts";
import { heldRelays, mayWorkHere } from "#relay/store";
import { BatonError, type Context, isInside, isKind, oneLine, stop } from "#system";
import { currentActor } from "../actor.ts";
import { findBeanAnywhere } from "../store/find-bean.ts";
import { describeBean } from "./bean.ts";
import { warnOfOversteps } from "./resumed.ts";

export interface HandoffOptions extends HandoffRequest {
  bean: string | undefined;
  related: readonly string[];
  push: boolean;
  dryRun: boolean;
  folder: string;
  /** Asks whether to use the bean that was detected. Undefined means that there is nobody to ask. */
  confirmSeam(proposal: string): Promise<boolean | undefined>;
  /** For the error when nobody confirms: the same command with `--yes`, and whether it needs stdin again. */
  retry: { command: string; needsStdin: boolean };
}

export interface HandoffResult {
  /** Null in a dry run. */
  path: string | null;
  payload: HandoffPayload;
  markdown: string;
  event: string | null;
  /** Why `--push` did not send it all. */
  failure?: BatonError | undefined;
}

export async function leaveHandoff(context: Context, options: HandoffOptions): Promise<HandoffResult> {
  const { progress, rerun } = context;
  const { dryRun, folder } = options;
  const repository = await findRepository(context);
  const store = await storeForHandoff(context, repository, options.bean);
  const ids = store ? listFiles(store.root).flatMap(({ id }) => [id, withoutPrefix(id, store.prefix)]) : [];
  const { task, summary, detail, slug, fields: given } = composeHandoff(options, { progress, ids });
  function writeFile(payload: HandoffPayload, event: string | null = null): HandoffResult {
    const markdown = handoffMarkdown({ handoff: payload, summary, detail }, topOrHere(context.directory));
    const path = dryRun ? null : writeHandoffFile(markdown, { folder, slug, now: context.now(), rerun });
    return { path, payload, markdown, event };
  }
  if (repository === undefined || store === undefined || !isInside(repository.top, store.root)) {
    const missing = repository ? "bean store in this repository" : "git repository here";
    progress.warn(`there is no ${missing}, so the anchor was skipped: only the file is written`);
    const result = writeFile({ schema_version: 1, task, ...given });
    if (!options.push || dryRun) return result;
    const failure = new BatonError("NOTHING_PUSHED", `no files were saved or pushed, since there is no ${missing}`, {
      hint: repository
        ? "switch to a branch that has the store, or make one with `baton init`, and run the command again"
        : "go to the repository's checkout, or name it with -C DIR",
      facts: { path: result.path, payload: result.payload },
    });
    return { ...result, failure };
  }
  const ledger = await ledgerOf(repository);
  const actor = await currentActor(ledger);
  const realNames = await currentBranchNames(repository);
  const names = realNames.map(redactedBranchName);
  if (names[0] !== realNames[0])
    progress.warn(`a likely secret was redacted from the branch's name, so the handoff calls it ${names[0]}`);
  const related = [];
  for (const input of options.related) related.push((await findBeanAnywhere(context, input)).id);
  const title = `handoff: ${slug}`;
  const { anchor, resolution, candidates } = await chooseSeam(ledger, store, { ...options, newTitle: title, names });
  // A folder that cannot be made must stop this before anything else is written.
  if (!dryRun) mkdirSync(folder, { recursive: true });
  let bean = anchor === undefined ? undefined : await findBeanAnywhere(context, anchor);
  const body = `## Acceptance Criteria\n\n${listItem(task.one_sentence)}`;
  if (!dryRun) bean ??= await createBean(store, { title, type: "task", status: "todo", body }, context);
  const others = [...new Set([...related, ...candidates])].filter((id) => id !== bean?.id);
  const seam: Seam = { anchor_bead: bean?.id ?? title, resolution, ...(others.length > 0 && { related: others }) };
  const known = bean && (await describeBean(ledger, store, bean));
  if (known && isClosed(known.assumed.status))
    progress.warn(`${bean?.id} is ${known.assumed.status}, so resuming will stop and ask`);
  if (bean && !dryRun) await warnOfOversteps(ledger, bean.id);
  const earlier = bean && (await loadHandoffs(ledger, bean.id)).at(-1)?.message.payload.handoff;
  const inherited = inheritedFields(earlier, task.one_sentence);
  const fields = mergeFields([given, known?.fields ?? {}, inherited, { references: known?.references }], progress);
  const { state, ...saved } = await saveState(ledger, { branch: names[0], dryRun });
  const payload: HandoffPayload = { schema_version: 1, seam, task, state, ...fields };
  if (dryRun || bean === undefined || known === undefined) return writeFile(payload);
  const links = resolution === "minted" && others.length > 0 ? { discovered_from: others } : {};
  const content = { handoff: payload, summary, detail, slug, ...saved, assumed: known.assumed, ...links };
  const event = await recordHandoff(ledger, { bean: bean.id, actor }, content);
  if (known.assumed.own_claim && (await offerClaim(ledger, bean.id, { id: event, task: task.one_sentence })))
    progress.say(`Until you post again, \`baton resume ${bean.id} --claim\` passes your claim to a successor.`);
  const result = writeFile(payload, event);
  if (mayWorkHere(repository, bean.id)) {
    progress.warn(
      `under --here, a handoff and its uncommitted files stay in this clone. Commit the work, and run \`baton report ${bean.id} blocked "what is left"\`; those travel with this branch`,
    );
    if (!options.push) return result;
  }
  if (options.push) return { ...result, failure: await pushHandoff(ledger, result) };
  if (ledger.remote !== undefined) progress.say(whereItIs(payload));
  return result;
}

/** Every push of the ledger carries all of its events, but only some commands send snapshots. */
function whereItIs({ state }: HandoffPayload): string {
  const later = "The handoff is not sent yet. Its text goes with the next command that pushes the ledger";
  return state?.checkpoint ? `${later}, and its files with \`baton sync\`.` : `${later}, such as \`baton sync\`.`;
}

/** Where no bean is named and no store is here, a claim that this working tree holds tells which store is meant. */
async function storeForHandoff(
  context: Context,
  repository: Repository | undefined,
  bean: string | undefined,
): Promise<Store | undefined> {
  const isOpenChoice = bean === undefined && repository !== undefined && findStore(context) === undefined;
  const meant = isOpenChoice ? (await heldRelays(await ledgerOf(repository)))[0]?.id : bean;
  const store = await findStoreInRepository(context, meant);
  if (store !== undefined || meant === undefined) return store;
  // The bean may be on another branch, or mistyped. Neither is a reason to save nothing.
  return findStoreInRepository(context);
}

/** `anchor` is undefined where a new bean is to be made. `candidates` are the beans that this working tree is about. */
async function chooseSeam(
  ledger: Ledger,
  store: Store,
  { bean, confirmSeam, retry, newTitle, names }: HandoffOptions & { newTitle: string; names: readonly string[] },
): Promise<{ anchor: string | undefined; resolution: Seam["resolution"]; candidates: string[] }> {
  const claimed = (await heldRelays(ledger)).map(({ id }) => id);
  const { beans } = readAllBeans(store);
  const { anchor, candidates, reason } = detectSeam({ claimed, names, beans, prefix: store.prefix });
  if (bean !== undefined) return { anchor: bean, resolution: "explicit", candidates };
  const resolution = anchor === undefined ? "minted" : "detected-spine";
  const title = anchor === undefined ? newTitle : beans.find(({ id }) => id === anchor)?.document.fields.title;
  const description = oneLine(`${anchor ?? "a new bean"}${title ? `, "${title}"` : ""} (${reason})`);
  const answer = await confirmSeam(description);
  if (answer) return { anchor, resolution, candidates };
  const proposal = {
    anchor_bead: anchor ?? null,
    title,
    resolution,
    related: candidates.filter((id) => id !== anchor),
    reason,
  };
  const facts = { proposal, command: retry.command };
  const hint = "to choose another, give its id before the sentence";
  if (answer === false)
    throw stop("SEAM_UNCONFIRMED", "you did not confirm the seam, so nothing was written", { hint, facts });
  throw stop("SEAM_UNCONFIRMED", `the seam would be ${description}, and nothing is written until that is confirmed`, {
    hint: `${hint}; to accept it, run \`${retry.command}\`${retry.needsStdin ? " with the same text on stdin" : ""}`,
    facts,
  });
}

async function pushHandoff(ledger: Ledger, { path, payload }: HandoffResult): Promise<BatonError | undefined> {
  if (ledger.remote === undefined) ledger.context.progress.warn("there is no remote to push to");
  const facts = { path, payload };
  try {
    await withRemoteLock(ledger, (lock) => fetchLedger(lock).then(() => pushLedger(lock)));
    const checkpoint = payload.state?.checkpoint;
    const { held } = await sendSnapshots(ledger, { allow: [], only: checkpoint ? [checkpoint] : [] });
    return heldSnapshotsError(held, facts);
  } catch (error) {
    if (!isKind(error, "unreachable")) throw error;
    const hint = "the handoff is written, and `baton sync` sends it once the remote answers";
    return new BatonError(error.code, error.message, { kind: "unreachable", details: error.details, hint, facts });
  }
}
