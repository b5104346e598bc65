// `assign EPIC --each`. All is read and linted before the first push, since publishing moves the files away.
import {
  candidateIds,
  duplicateIdError,
  filesOfBean,
  findStoreInRepository,
  isClosed,
  missingBeanError,
  openStore,
  readListing,
  type Store,
} from "#beans";
import { nameOfRepository } from "#git";
import type { Trust } from "#identity";
import { fetchLedger, importEvents, type Ledger, readOutbox, withRemoteLock } from "#ledger";
import { type EpicParent, formatEpicSentence, isOpen, RELAY_STREAM } from "#relay/rules";
import { currentActor, loadRelay, settleOutbox, tipOf } from "#relay/store";
import { BatonError, isKind, keepOwnError, memo, plural, slashPath, stop, usageError } from "#system";
import { requireNoOtherClaim } from "../../guard.ts";
import { waysOnFromCancel } from "../../release.ts";
import { defaultBranchOf, namedBean } from "../branch.ts";
import { fetchTrust } from "../complete.ts";
import { type BeanGraph, findLinks, loadBeanGraph } from "../links.ts";
import { type AssignOptions, prepareAssignment, requireFlagsFit } from "../prepare.ts";
import type { NamedBean } from "../source.ts";
import { ownBranch, requireBranchName, requireTarget } from "../target.ts";
import { describeTestFiles } from "../test-files.ts";
import { type EpicLeaves, findLeaves, parentsOf, requireNoCycle } from "./leaves.ts";
import { type PlacedParent, placeParent } from "./parents.ts";
import { clearCheckout, type EpicCheckout, type PreparedLeaf, publishLeaves } from "./publish.ts";
import { unappliedWarning } from "./unapplied.ts";

export interface EpicAssignment {
  id: string;
  target: string;
  sentence: string;
  published: boolean;
  /** Those that this command assigned. */
  beans: { id: string; title: string; branch: string; blockers: string[] }[];
  /** `state` is `draft`, or that of the bean's relay. */
  skipped: { id: string; title: string; state: string }[];
}

interface EpicScope extends EpicCheckout {
  epic: string;
  store: Store;
  /** The store's folder in the repository. */
  folder: string;
}

export async function assignEach(ledger: Ledger, input: string, options: AssignOptions): Promise<EpicAssignment> {
  const { repository, remote } = ledger;
  requireFlagsFit(options.flags);
  const scope = await openEpic(ledger, input, options);
  const { epic, graph, leaves, target } = scope;
  await requireNoCycle(graph, leaves.fresh);
  const parents = await placeParents(scope, options);
  const prepared = await prepareLeaves(scope, parents, options);
  if (!options.dryRun) {
    await publishLeaves(ledger, prepared);
    await clearCheckout(scope, prepared, parents);
  }
  const titleOf = (id: string): string => graph.nodes.get(id)?.title ?? "";
  const skipped = leaves.drafts.map((id) => ({ id, title: titleOf(id), state: "draft" }));
  for (const id of leaves.assigned)
    skipped.push({ id, title: titleOf(id), state: (await graph.relayOf(id))?.state ?? "assigned" });
  const result = {
    id: epic,
    target: target.branch,
    sentence: formatEpicSentence({ epic, target: target.branch, repo: nameOfRepository(repository, remote) }),
    published: !options.dryRun,
    beans: prepared.map(({ id, branch, links }) => ({ id, title: titleOf(id), branch, blockers: links.blockers })),
    skipped,
  };
  await report(scope, prepared, result);
  const earlier = await Promise.all(leaves.assigned.map(graph.relayOf));
  const unapplied = unappliedWarning(
    epic,
    options.flags,
    earlier.flatMap((relay) => (relay && isOpen(relay) ? relay : [])),
  );
  if (unapplied) ledger.context.progress.warn(unapplied);
  return result;
}

async function openEpic(ledger: Ledger, input: string, { flags, config }: AssignOptions): Promise<EpicScope> {
  const { repository, context } = ledger;
  const into = flags.into ?? config.into;
  if (!into)
    throw usageError(
      "--each needs the branch that the work is to land on",
      "add --into main, or set `into` under `assign` in the config",
    );
  requireBranchName(into);
  const store = (await findStoreInRepository(context, input)) ?? openStore(context);
  await fetchBeanBranches(ledger, into);
  const folder = slashPath(repository.top, store.root) || ".";
  const graph = await loadBeanGraph(ledger, { store: folder, into });
  const { beans, unreadable } = readListing(store);
  for (const { error } of unreadable) context.progress.warn(`${error.message}, so it is not assigned`);
  const epic = candidateIds(input, store.prefix).find((id) => graph.nodes.has(id));
  if (epic === undefined) throw missingBeanError(input);
  const leaves = findLeaves(graph, epic);
  const createdAt = new Map(beans.map(({ id, document }) => [id, `${document.fields.created_at} ${id}`]));
  leaves.fresh.sort((a, b) => ((createdAt.get(a) ?? a) < (createdAt.get(b) ?? b) ? -1 : 1));
  requireWorkUnder(graph, epic, leaves);
  const target = { branch: into, tip: (await tipOf(ledger, into)) ?? "" };
  return { ledger, epic, store, folder, target, graph, leaves, files: Map.groupBy(beans, ({ id }) => id) };
}

/** One fetch for all the beans. It also finds out what became of a push that was cut short. */
function fetchBeanBranches(ledger: Ledger, into: string): Promise<void> {
  return withRemoteLock(ledger, async (lock) => {
    await fetchLedger(lock, [into, "bean/*"]);
    await requireTarget(lock, into, "");
    for (const { type, subject, branch } of readOutbox(ledger.repository)) {
      if (type !== "relay.assign" || !branch.startsWith("bean/")) continue;
      const local = await loadRelay(ledger, RELAY_STREAM.nameIn(subject), [branch]);
      await importEvents(ledger, local.unrecorded);
      await settleOutbox(lock, local);
    }
  });
}

function requireWorkUnder(graph: BeanGraph, epic: string, { fresh, assigned, drafts }: EpicLeaves): void {
  const status = graph.nodes.get(epic)?.status;
  if (fresh.length > 0 && status === "scrapped")
    throw stop("NOT_OPEN", `${epic} is scrapped`, { hint: `reopen it first with \`baton update ${epic} -s todo\`` });
  if (fresh.length + assigned.length > 0) return;
  throw stop("NOTHING_TO_ASSIGN", `there is no open bean under ${epic}${drafts.length > 0 ? " but drafts" : ""}`, {
    hint: drafts[0]
      ? `\`baton update ${drafts[0]} -s todo\` opens one`
      : `add one with \`baton create TITLE --parent ${epic}\`, or leave out --each to assign ${epic} itself`,
  });
}

function beanIn({ ledger, store, folder, files }: EpicScope, id: string): NamedBean {
  const [bean, ...others] = files.get(id) ?? [];
  if (bean && others.length > 0) throw duplicateIdError(store, id, [bean, ...others]);
  return bean
    ? namedBean(ledger.repository, store, bean)
    : { id, store: folder, prefix: store.prefix, working: undefined };
}

async function placeParents(scope: EpicScope, { allowSecret }: AssignOptions): Promise<Map<string, PlacedParent>> {
  const { ledger, epic, graph, leaves, target } = scope;
  const needed = new Set(leaves.fresh.flatMap((id) => parentsOf(graph, id, epic)));
  const recorded = leaves.assigned
    .flatMap((id) => parentsOf(graph, id, epic))
    .filter((id) => graph.parents.has(id) && scope.files.has(id));
  const placed = new Map<string, PlacedParent>();
  for (const id of new Set([...needed, ...recorded]))
    placed.set(
      id,
      await placeParent(ledger, beanIn(scope, id), { target, earlier: graph.parents.get(id), allowSecret }),
    );
  return placed;
}

/** What each fresh bean's assignment records of the beans above it. */
async function recordParents(
  { ledger, epic, folder, graph, leaves, target }: EpicScope,
  placed: ReadonlyMap<string, PlacedParent>,
): Promise<Map<string, EpicParent[]>> {
  const pending = new Map<string, string[]>();
  for (const id of leaves.drafts)
    if ((await filesOfBean(ledger.repository, target.tip, { id, store: folder })).length === 0)
      for (const parent of parentsOf(graph, id, epic)) pending.getOrInsert(parent, []).push(id);
  const recorded = new Map<string, EpicParent[]>();
  for (const leaf of leaves.fresh.toReversed()) {
    const parents = parentsOf(graph, leaf, epic).flatMap((id) => placed.get(id) ?? []);
    recorded.set(
      leaf,
      parents.map(({ id, path, blob }) => ({ id, path, blob, pending: pending.get(id) ?? [] })),
    );
    for (const { id } of parents) pending.set(id, [leaf]);
  }
  return recorded;
}

async function prepareLeaves(
  scope: EpicScope,
  placed: ReadonlyMap<string, PlacedParent>,
  options: AssignOptions,
): Promise<PreparedLeaf[]> {
  const { ledger, epic, graph, leaves, target } = scope;
  const acting = await currentActor(ledger);
  await requireNoOtherClaim(ledger, acting, epic);
  const parents = await recordParents(scope, placed);
  const [defaultBranch, trusts] = [memo<string | undefined>(), memo<Trust>()];
  async function prepare(id: string): Promise<PreparedLeaf> {
    const local = await loadRelay(ledger, id);
    const branch = await withRemoteLock(ledger, (lock) => ownBranch(lock, local));
    const prepared = await prepareAssignment(
      ledger,
      {
        bean: beanIn(scope, id),
        branch,
        into: target.branch,
        previous: undefined,
        acting,
        parents: parents.get(id) ?? [],
        defaultBranch: () => defaultBranch("", () => defaultBranchOf(ledger, target.branch)),
        fetchTrust: (name) => trusts(name ?? "", () => fetchTrust(ledger, name)),
        links: (fields) => findLinks(graph, { id, fields, isInEpic: true }),
      },
      options,
    );
    const { publication } = await prepared.decide(local);
    const event = publication?.event?.type === "relay.assign" ? publication.event : undefined;
    return { ...prepared, id, branch, publication: publication && event && { ...publication, id, branch, event } };
  }
  const prepared: PreparedLeaf[] = [];
  const faults: { id: string; error: BatonError }[] = [];
  for (const [index, id] of leaves.fresh.entries()) {
    ledger.context.progress.doing(`Checking bean ${index + 1} of ${leaves.fresh.length}`);
    const leaf = await prepare(id).catch(keepOwnError);
    if (isKind(leaf, "unreachable", "usage")) throw leaf;
    if (!(leaf instanceof BatonError)) prepared.push(leaf);
    // The target has closed it, and this checkout has not pulled that yet.
    else if (leaf.code !== "NOT_OPEN") faults.push({ id, error: leaf });
  }
  ledger.context.progress.doing();
  const [first] = faults;
  if (first === undefined) return prepared;
  throw first.error.with({
    message: `${plural(faults.length, "bean")} under ${epic} cannot be assigned, so none was`,
    details: faults
      .slice(0, 20)
      .flatMap(({ id, error }) => [`${id}: ${error.message}`, ...error.details.map((line) => `  ${line}`)]),
    facts: {
      faults: faults.map(({ id, error }) => ({ id, code: error.code, error: error.message, hint: error.hint })),
    },
  });
}

async function report(scope: EpicScope, prepared: readonly PreparedLeaf[], result: EpicAssignment): Promise<void> {
  const { ledger, epic, graph, store, folder } = scope;
  const { progress } = ledger.context;
  const { beans, skipped, target, published } = result;
  const [first] = prepared;
  if (first) {
    const { contract, branch, tip } = first;
    await describeTestFiles(ledger.repository, {
      contract,
      store: { store: folder, prefix: store.prefix },
      branch,
      commit: tip,
    });
  }
  const warnings = prepared.flatMap(({ id, warnings }) => warnings.map((line) => ({ id, line })));
  for (const [line, all] of Map.groupBy(warnings, ({ line }) => line))
    progress.warn(all.length === prepared.length ? line : `${all.map(({ id }) => id).join(", ")}: ${line}`);
  for (const { id, links } of prepared)
    for (const blocked of links.blocking.filter((each) => graph.assignments.has(each)))
      progress.warn(`${blocked} was assigned before ${id}, and waits for it only after \`baton assign ${blocked}\``);
  if (first && graph.nodes.get(epic)?.status === "completed")
    progress.warn(`the file of ${epic} says completed; \`baton update ${epic} -s todo\` opens it again`);
  for (const { id, state } of skipped)
    if (state === "cancelled" && !isClosed(graph.nodes.get(id)?.status ?? ""))
      progress.warn(`${id} was cancelled, so it is skipped, and keeps ${epic} open. ${waysOnFromCancel(id)}`);
  const free = beans.filter(({ blockers }) => blockers.length === 0).length;
  const others = [...Map.groupBy(skipped, ({ state }) => state)].map(([state, all]) => `${all.length} ${state}`);
  const done = first
    ? `${published ? "Assigned" : "Would assign"} ${plural(beans.length, "bean")} under ${epic} into ${target}; ${free} can start at once.`
    : `Nothing under ${epic} is new.`;
  progress.say(others.length > 0 ? `${done} Left as they are: ${others.join(", ")}.` : done);
}
