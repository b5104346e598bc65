import { findBean, openStore, settleTimeConflicts } from "#beans";
import { topOrHere } from "#git";
import { inspectLedger, openLedger } from "#ledger";
import {
  BatonError,
  type Context,
  type ErrorParts,
  keepOwnError,
  oneLine,
  plural,
  readConfig,
  shellWord,
  usageError,
} from "#system";
import { checkStore, fixStore, type StoreReport, withFilesHere } from "#tasks";
import { command, flag, optionalOperand } from "../args/command.ts";
import { termsFromConfig } from "../args/contract.ts";
import { beanId } from "../args/values.ts";

export default command({
  meta: { description: "Check the store's files, links and settings, and lint contracts" },
  details:
    "Exits 1 if it finds anything. It runs none of a contract's commands. It finds damaged files, shared ids, bad links, cycles, unknown values, unreadable times, bad settings, faults in contracts, and open files whose relays are closed. It warns of open beans under a closed one, and of spellings that only `beans` fails on. Mending a link leaves updated_at alone.",
  args: {
    id: optionalOperand("Only this bean, whose contract is linted even before it has the tag handoff", beanId),
    fix: flag(
      "Complete short ids in links, remove links to missing beans and from a bean to itself, settle merge conflicts on updated_at alone, and complete the files of closed relays",
    ),
    ledger: flag("Check every id, signature and parent in the ledger, in place of the store"),
  },
  examples: ["baton check", "baton check --ledger", "baton check --fix", "baton check k3x9"],
  async run(args, context) {
    if (args.ledger) {
      if (args.fix || args.id)
        throw usageError("--ledger takes no ID and no --fix", "run `baton check --ledger` alone");
      return inspectLedger(await openLedger(context));
    }
    const store = openStore(context);
    const { id } = args;
    const only = id === undefined ? undefined : await withFilesHere(store, [id], () => findBean(store, id).id);
    const settled = args.fix ? await settleTimeConflicts(store, only) : [];
    for (const name of settled)
      context.progress.say(`${name}: kept the later updated_at; \`git add ${shellWord(name)}\` marks it as resolved`);
    const fixes = args.fix ? await fixStore(store, only) : undefined;
    const otherConfigErrors = await batonConfigErrors(context);
    return {
      ...(await checkStore(context, store, { only, otherConfigErrors })),
      fixed: fixes?.links || undefined,
      corrected: fixes?.corrected || undefined,
      settled: settled.length || undefined,
    };
  },
  render(report) {
    if ("ledger_issues" in report) {
      const lines = report.ledger_issues.map(({ message }) => oneLine(message));
      return lines.join("\n") || `Checked ${plural(report.events, "event")}, and found nothing wrong.`;
    }
    const lines = findingLines(report);
    const checked = `Checked ${plural(report.beans, "bean")} and ${plural(report.contracts, "contract")}, and found nothing wrong.`;
    return [
      ...(report.settled ? [`Settled ${plural(report.settled, "conflict")} on updated_at.`] : []),
      ...(report.fixed ? [`Fixed ${plural(report.fixed, "link")}.`] : []),
      ...(report.corrected ? [`Completed ${plural(report.corrected, "file")}.`] : []),
      ...(lines.length > 0 ? lines : [checked]),
    ].join("\n");
  },
  failure(report) {
    if ("ledger_issues" in report) {
      const hint = report.ledger_issues.some(({ kind }) => kind === "bad-tombstone")
        ? "if an owner did purge that, list its key on the trust branch again, or purge it anew: until then, any clone that still has it sends it back"
        : "run `baton sync` in a clone whose ledger is whole, and then here: it restores what is missing or damaged";
      return findingsError(report.ledger_issues.length, { hint, facts: report });
    }
    const fixable = report.bean_issues.broken_links.length + report.bean_issues.self_links.length;
    const lagging = report.lagging_files.length;
    const mended = [fixable > 0 && plural(fixable, "bad link"), lagging > 0 && plural(lagging, "lagging file")].filter(
      Boolean,
    );
    const hint =
      mended.length > 0
        ? `\`baton check --fix\` mends ${mended.join(" and ")}`
        : "put them right, and run `baton check` again";
    return findingsError(findingLines(report).length, { hint, facts: report });
  },
});

function findingsError(count: number, parts: ErrorParts): BatonError | undefined {
  return count === 0 ? undefined : new BatonError("CHECK_FINDINGS", `found ${plural(count, "problem")}`, parts);
}

function findingLines(report: StoreReport): string[] {
  const { broken_links, self_links, cycles } = report.bean_issues;
  return [
    ...(report.config_errors ?? []),
    ...report.file_issues.map(({ message, remedy }) => `${message}: ${remedy}`),
    ...broken_links.map(
      ({ bean_id, link_type, target }) => `${bean_id}: ${link_type} names ${target}, which is no bean's whole id`,
    ),
    ...self_links.map(({ bean_id, link_type }) => `${bean_id}: ${link_type} names the bean itself`),
    ...cycles.map(({ link_type, path }) => `a cycle of ${link_type} links: ${path.join(" → ")}`),
    ...report.value_issues.map(
      ({ bean_id, key, value, expected }) => `${bean_id}: ${key} is "${value}", not ${expected}`,
    ),
    ...report.contract_issues.map(({ bean_id, message, remedy }) => `${bean_id}: ${message}: ${remedy}`),
    ...report.lagging_files.map(
      ({ bean_id, status }) => `${bean_id}: its relay is closed, but its file says ${status}`,
    ),
  ].map(oneLine);
}

/** The config's `assign` block holds flags, so only the command line's parser can check it. */
async function batonConfigErrors(context: Context): Promise<string[]> {
  const terms = await readConfig(context, topOrHere(context.directory)).then(termsFromConfig).catch(keepOwnError);
  return terms instanceof BatonError ? [terms.message] : [];
}
