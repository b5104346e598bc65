// Everything that comes before an assignment's push: its contract, its lint, and the commit to publish.
import { type BeanFields, isClosed } from "#beans";
import { committer, nameOfRepository, type PublishedDraft, storeBlob } from "#git";
import { enrolledKeys, givenActor, isAgent, shortActor, type Trust } from "#identity";
import { interruptedEvent, type Ledger, markMadeHere } from "#ledger";
import {
  type BeanTerms,
  type Contract,
  channelFindings,
  contractError,
  digestSections,
  invalidValueFindings,
  LEDGER,
  oversizeError,
  readBeanTerms,
  requireFeatures,
  sectionKind,
  type Terms,
  withDefaults,
} from "#relay/contract";
import { timeoutOf } from "#relay/inputs";
import { type BeanLinks, type EpicParent, formatSentence, isOpen, type Relay, requireTurn } from "#relay/rules";
import {
  accountFor,
  createRelayEvent,
  type DecidePublication,
  isLandedBody,
  requireTextsFit,
  requireThread,
  tipOf,
} from "#relay/store";
import { decodeText, stop } from "#system";
import { assignmentBase, missingConfig } from "./branch.ts";
import { standardTerms } from "./brief.ts";
import { expandChannel } from "./channel.ts";
import { completeContract } from "./complete.ts";
import { composeBean } from "./compose.ts";
import { parentsToCarry } from "./epic/parents.ts";
import { pinInputs } from "./pin.ts";
import { chooseBeanText, type NamedBean } from "./source.ts";
import { requireLandable } from "./target.ts";
import { unchangedRetryWarnings } from "./unchanged-retry.ts";
import { assignWarnings } from "./warnings.ts";

export interface AssignOptions {
  flags: Terms;
  config: Terms;
  branch: string | undefined;
  dryRun: boolean;
  allowSecret: boolean;
}

export interface AssignResult {
  id: string;
  sentence: string;
  branch: string;
  path: string;
  published: boolean;
  contract: Contract;
  /** The bean's whole file. */
  text: string;
}

export interface AssignmentPlan {
  bean: NamedBean;
  branch: string;
  into: string | undefined;
  previous: Relay | undefined;
  acting: string;
  /** By default, those of the last assignment. */
  parents?: EpicParent[];
  /** These three are passed in, so that the beans of an epic can share their answers. */
  defaultBranch(): Promise<string | undefined>;
  fetchTrust(branch: string | undefined): Promise<Trust>;
  links(fields: BeanFields): Promise<BeanLinks>;
}

export interface PreparedAssignment {
  contract: Contract;
  links: BeanLinks;
  /** The commit that the bean goes on. */
  tip: string;
  absorbed: PublishedDraft[];
  warnings: string[];
  /** It also lints the bean as it would be published. */
  decide: DecidePublication<AssignResult>;
}

export async function prepareAssignment(
  ledger: Ledger,
  plan: AssignmentPlan,
  options: AssignOptions,
): Promise<PreparedAssignment> {
  const { repository, remote, context } = ledger;
  const { bean, branch, into, previous, acting, fetchTrust } = plan;
  const { id } = bean;
  const { config, dryRun, allowSecret } = options;
  const flags = { ...options.flags, into: into ?? "" };
  const tip = await assignmentBase(ledger, branch, into);
  const isCancelled = previous?.state === "cancelled" && previous.contract.into !== undefined;
  const source = await chooseBeanText(repository, bean, { branch, tip, isCancelled });
  const { status } = source.document.fields;
  // A target keeps a bean that says completed where its work was merged, and then failed there.
  const isShortened = previous !== undefined && isLandedBody(source.document.body);
  if (isClosed(status) && !(isShortened && isOpen(previous)))
    throw stop("NOT_OPEN", `${id} is ${status}`, { hint: `reopen it first with \`baton update ${id} -s todo\`` });
  const oversize = oversizeError(source.document);
  if (oversize) throw oversize;
  const beanTerms = readBeanTerms(source.document);
  requireFeatures(id, beanTerms.terms);
  requireChannel(id, beanTerms, flags);
  const actor =
    previous === undefined ? firstCoordinator(ledger, { acting, named: beanTerms.terms.coordinator }) : acting;
  const coordinator = previous === undefined ? actor : (beanTerms.terms.coordinator ?? previous.contract.coordinator);
  const given = {
    flags,
    config,
    file: isShortened ? withDefaults(beanTerms.terms, previous.assignment.payload.contract) : beanTerms.terms,
    standard: standardTerms(repository, id),
  };
  const defaults = { coordinator, branch, previous, defaultBranch: await plan.defaultBranch(), fetchTrust };
  const { contract: unpinned, trust } = await completeContract(ledger, given, defaults);
  const findings = invalidValueFindings(unpinned);
  if (findings.length > 0) throw contractError(id, findings);
  if (into !== undefined) requireLandable(unpinned, branch);
  const report_to = await expandChannel(ledger, id, unpinned.report_to);
  const givenByHand = (flags.inputs ?? []).flatMap(({ name, expected }) => (expected === "" ? [] : name));
  const { inputs, untracked } = await pinInputs(ledger, unpinned.inputs, {
    tip,
    timeout: timeoutOf(unpinned),
    beanPath: source.path,
    givenByHand,
  });
  const contract = { ...unpinned, inputs, report_to };
  const links = await plan.links(source.document.fields);
  const parents = into === undefined ? undefined : (plan.parents ?? previous?.assignment.payload.epic?.parents);
  const sentence = { id, branch, repo: nameOfRepository(repository, remote) };
  if (!dryRun) await requireThread(ledger, { contract });
  const account = dryRun ? undefined : await accountFor(ledger, { contract });

  const decide: DecidePublication<AssignResult> = async (local) => {
    const base = await assignmentBase(ledger, branch, into);
    const current = base === tip ? source : await chooseBeanText(repository, bean, { branch, tip: base, isCancelled });
    if (local.relay !== undefined) requireTurn(local.relay, "relay.assign", actor);
    if (
      local.relay?.assignment.id !== previous?.assignment.id ||
      !Bun.deepEquals(current.document.bytes, source.document.bytes)
    ) {
      throw stop("BEAN_DIVERGED", `${id} changed on ${branch} while it was being assigned`, {
        hint: "look at it, and assign again",
      });
    }
    const { path, mode, document: original } = current;
    const { title } = original.fields;
    const attempts = previous?.attempts ?? [];
    const brief = { ...sentence, path, title, contract, attempts, hasRemote: remote !== undefined };
    const document = composeBean(repository, { ...brief, source: original, beanTerms, base, allowSecret });
    const text = decodeText(document.bytes);
    const result = { id, sentence: formatSentence(sentence), branch, path, published: !dryRun, contract, text };
    if (dryRun) return { result };
    if (previous !== undefined && (await isAssignedAlready(ledger, previous, original.bytes)))
      return { result: { ...result, contract: previous.contract, text: decodeText(original.bytes) } };
    const blob = await storeBlob(repository, document.bytes);
    const { store, prefix } = bean;
    const payload = {
      repo: sentence.repo,
      branch,
      store,
      prefix,
      path,
      title,
      base,
      blob,
      contract,
      untracked,
      trust_commit: contract.trust_branch && (await tipOf(ledger, contract.trust_branch)),
      committer: committer(repository).email,
      account,
      owner_keys: enrolledKeys(trust, contract.owner),
      sections: digestSections(document.body),
      links: into === undefined ? undefined : links,
      epic: parents && { parents, absorbed: current.absorbed[0]?.id },
      replaces: previous?.contract.needs && previous.assignment.id,
    };
    const trusts = new Map([[contract.trust_branch ?? "", trust], ...local.trusts]);
    const event = await createRelayEvent({ ...local, trusts }, { actor, type: "relay.assign", payload });
    // Only this working tree can tell a pending bean that was deleted from one that it has never had.
    if (plan.parents) markMadeHere(repository, event.id);
    const storeConfig = await missingConfig(repository, base);
    const files = [
      { path, mode, id: blob },
      ...storeConfig,
      ...(await parentsToCarry(ledger, { base, store, parents })),
    ];
    const absorbed = [...current.absorbed, ...storeConfig];
    return { result, publication: { parent: base, files, subject: `Assign ${id}`, event, absorbed } };
  };
  const warnings = assignWarnings(contract, { branch, trust, beanTerms, now: context.now() });
  warnings.push(...(await unchangedRetryWarnings(ledger, previous, { contract, body: source.document.body, tip })));
  return { contract, links, tip, absorbed: source.absorbed, warnings, decide };
}

export function requireFlagsFit({ because, limits, fails_if, inputs, items, setup, ...globs }: Terms): void {
  requireTextsFit({
    "--results": globs.results,
    "--tests": globs.test_files,
    "--may-change": globs.may_change,
    "--because": because,
    "--limit": limits,
    "--fails-if": fails_if,
    "--pin": inputs?.map(({ source }) => source),
    "--expect": inputs?.map(({ expected }) => expected),
    "--check": items?.map((item) => ("command" in item ? item.command : item.text)),
    "--setup": setup,
  });
}

/** Whoever assigns first is the coordinator. If no actor was given and the file names an agent, that agent is used. */
function firstCoordinator(
  { context }: Ledger,
  { acting, named }: { acting: string; named: string | undefined },
): string {
  if (named === undefined || named === acting) return acting;
  if (givenActor(context) === undefined && isAgent(named)) {
    context.progress.say(`No --as was given, so you act as the coordinator that the bean names, ${named}.`);
    return named;
  }
  context.progress.warn(
    `the bean names ${shortActor(named)} as coordinator, but ${shortActor(acting)} assigns it, and so coordinates`,
  );
  return acting;
}

/** A bean that does not mention reporting gets the default channel. One that does must name exactly one channel. */
function requireChannel(id: string, beanTerms: BeanTerms, flags: Terms): void {
  const saysNothing =
    beanTerms.channels.length === 0 && !beanTerms.sections.some((section) => sectionKind(section) === "report");
  const written = saysNothing ? [LEDGER] : beanTerms.channels;
  const channels = flags.report_to === undefined ? written : [flags.report_to];
  const findings = channelFindings(channels);
  if (findings.length > 0) throw contractError(id, findings);
}

/** Whether an earlier run of this command published the bean, which has not been edited since. */
async function isAssignedAlready(ledger: Ledger, { state, assignment }: Relay, bytes: Uint8Array): Promise<boolean> {
  return (
    state === "assigned" &&
    interruptedEvent(ledger.context, [assignment], "relay.assign") !== undefined &&
    (await storeBlob(ledger.repository, bytes)) === assignment.payload.blob
  );
}
