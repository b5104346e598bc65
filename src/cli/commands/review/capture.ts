import { isAncestor, mergeBase, shortId } from "#git";
import { type Ledger, wasMadeHere } from "#ledger";
import {
  briefId,
  type CaptureOptions,
  captureRevision,
  createdCounts,
  findRevision,
  loadCatalogue,
  namedRevision,
  type Revision,
  revisionState,
  revisionView,
  staleDiagnostics,
  toDiagnostics,
} from "#review";
import { redact, usageError } from "#system";
import { findBeanAnywhere, warnOfOversteps } from "#tasks";
import { flag, option, optionalOperand, options } from "../../args/command.ts";
import { atMostOne } from "../../args/exclusive.ts";
import { checkFailure, checkLines, checksView, noChecksError, runBeanChecks } from "../../args/review/checks.ts";
import { reviewCommand } from "../../args/review/command.ts";
import { ID_VALUE, SIGN_KEY, TRACK } from "../../args/review/flags.ts";
import { readWriter } from "../../args/review/writer.ts";
import { beanId, filePath, nonBlank } from "../../args/values.ts";
import { revisionText } from "../../text/review/events.ts";

export default reviewCommand({
  meta: {
    description: "Capture a change as a revision: by default, the working tree against HEAD, untracked files included",
  },
  details:
    "Its id comes from its content, so capturing the same change again, here or elsewhere, gives the same revision.",
  schema: "capture",
  writes: true,
  args: {
    id: optionalOperand("The bean that it is for; it supersedes your current revision of that bean", beanId),
    base: option("Capture from this commit to --target", { value: "COMMIT", read: nonBlank }),
    target: option("With --base or --root; by default, HEAD", { value: "COMMIT", read: nonBlank }),
    root: flag("Capture from the empty tree to --target"),
    staged: flag("Capture the index against HEAD"),
    unstaged: flag("Capture the working tree against the index"),
    "include-untracked": flag("With --unstaged, take untracked files too"),
    path: options("Only changes under this pathspec, from the top", { value: "PATH", read: filePath }),
    summary: option("What the change is; by default, the title of the bean ID", { value: "TEXT", read: nonBlank }),
    supersedes: options("A revision that this one retires", ID_VALUE),
    bean: option("As ID, but it supersedes nothing by itself", { value: "ID", read: beanId }),
    "allow-empty": flag("Capture it although nothing changed"),
    validate: flag("Then run the bean's checks on it, and exit 5 if one fails"),
    track: TRACK,
    "sign-key": SIGN_KEY,
  },
  examples: ["baton review capture k3x9 --validate --sync", "baton review capture --base main --supersedes 3f2a9c1b"],
  async run(args, session) {
    atMostOne(args, ["base", "root", "staged", "unstaged"]);
    const isRange = args.base !== undefined || args.root;
    if (args.target !== undefined && !isRange)
      throw usageError("--target needs --base or --root", "say where the range begins");
    if (args["include-untracked"] && (isRange || args.staged))
      throw usageError("only a working tree has untracked files", "leave out --include-untracked");
    if (args.id !== undefined && args.bean !== undefined)
      throw usageError("the bean is given twice, as ID and as --bean", "give it once");
    const { ledger, context, catalogue } = session;
    const writer = await readWriter(session, args);
    const named = args.id ?? args.bean;
    const bean = named === undefined ? undefined : await findBeanAnywhere(context, named);
    const current = catalogue.filter(
      (each) => args.id && bean && each.beans.includes(bean.id) && revisionState(each) === "current",
    );
    const own = current.filter(
      (each) => each.authors.includes(writer.actor) || wasMadeHere(ledger.repository, each.id),
    );
    const { id, created } = await captureRevision(writer, {
      source: captureSource(args),
      base: args.base,
      target: args.target,
      paths: args.path,
      summary: args.summary ?? (args.id && bean?.document.fields.title),
      supersedes: args.supersedes.map((input) => namedRevision(ledger, catalogue, input).id),
      replaces: own.map((each) => each.id),
      includeUntracked: args["include-untracked"],
      allowEmpty: args["allow-empty"],
      bean: bean?.id,
    });
    const revision = findRevision(await loadCatalogue(ledger), id);
    const { diffstat, summary } = revision.capture.payload;
    const isOtherSummary = args.summary && redact(args.summary).text !== summary;
    const summary_kept = isOtherSummary && "this change was captured before, and keeps the summary that it had";
    for (const other of current.filter((each) => each.id !== id && !revision.supersedes.includes(each.id))) {
      const name = briefId("rev", other.id);
      context.progress.warn(
        `${bean?.id} also has ${name}, which someone else captured; --supersedes ${name} retires it`,
      );
    }
    await warnOfOversteps(ledger, bean?.id ?? revision.beans[0]);
    await warnOfBase(ledger, revision, { given: args.base, catalogue });
    const checks = args.validate ? await runBeanChecks(writer, revision) : [];
    if (args.validate && checks.length === 0) {
      const { message, hint } = await noChecksError(ledger, revision);
      context.progress.warn(`${message}; ${hint}`);
    }
    const ran = args.validate ? { validationChecks: checksView(checks) } : {};
    return {
      document: { revision: revisionView(ledger, revision), diffstat, ...createdCounts(created), ...ran },
      recorded: briefId("rev", id),
      failure: checkFailure(checks),
      diagnostics: [...staleDiagnostics(revision), ...toDiagnostics({ summary_kept })],
      text: () => [revisionText(revision), ...checkLines(checks)].join("\n"),
    };
  },
});

/** Warns where the base makes the diff show more than the author's change, or less. */
async function warnOfBase(
  { repository, context }: Ledger,
  { id, capture, supersedes }: Revision,
  { given, catalogue }: { given: string | undefined; catalogue: readonly Revision[] },
): Promise<void> {
  const { base, target } = capture.payload;
  if (base.commit === undefined) return;
  const instead = (commit: string): string => `--base ${shortId(commit)} --supersedes ${briefId("rev", id)}`;
  if (given !== undefined) {
    const fork = target.commit && (await mergeBase(repository, base.commit, target.commit));
    if (fork && fork !== base.commit)
      context.progress.warn(
        `${given} has moved on since this work left it, so the diff shows its newer commits as undone; capture again with ${instead(fork)}`,
      );
    return;
  }
  for (const earlier of catalogue.filter((each) => supersedes.includes(each.id))) {
    const { commit } = earlier.capture.payload.base;
    if (commit !== undefined && commit !== base.commit && (await isAncestor(repository, commit, base.commit)))
      context.progress.warn(
        `HEAD has moved since the base of ${briefId("rev", earlier.id)}, and this revision leaves out what was committed; if some of that is this change, commit the rest and capture again with ${instead(commit)}`,
      );
  }
}

function captureSource(args: Record<"base" | "root" | "staged" | "unstaged", unknown>): CaptureOptions["source"] {
  if (args.root) return "git_root_commit";
  if (args.base !== undefined) return "git_commit_range";
  if (args.staged) return "git_staged";
  return args.unstaged ? "git_unstaged" : "git_worktree";
}
