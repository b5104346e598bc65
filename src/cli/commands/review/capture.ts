import {
  type CaptureOptions,
  captureRevision,
  createdCounts,
  findRevision,
  loadCatalogue,
  revisionView,
  staleDiagnostics,
  toDiagnostics,
} from "#review";
import { redact, usageError } from "#system";
import { findBeanAnywhere } from "#tasks";
import { flag, option, options } from "../../args/command.ts";
import { atMostOne } from "../../args/exclusive.ts";
import { reviewCommand } from "../../args/review/command.ts";
import { ID_VALUE, SIGN_KEY } from "../../args/review/flags.ts";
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
  args: {
    base: option("Capture from this commit to --target", { value: "COMMIT", read: nonBlank }),
    target: option("With --base or --root; by default, HEAD", { value: "COMMIT", read: nonBlank }),
    root: flag("Capture from the empty tree to --target"),
    staged: flag("Capture the index against HEAD"),
    unstaged: flag("Capture the working tree against the index"),
    "include-untracked": flag("With --unstaged, take untracked files too"),
    path: options("Only changes under this pathspec, from the top", { value: "PATH", read: filePath }),
    summary: option("What the change is", { value: "TEXT", read: nonBlank }),
    supersedes: options("A revision that this one retires", ID_VALUE),
    bean: option("The bean that it is for; `show` and `status` then list it", { value: "ID", read: beanId }),
    "allow-empty": flag("Capture it although nothing changed"),
    "sign-key": SIGN_KEY,
  },
  examples: ["baton review capture --bean k3x9", "baton review capture --base main --supersedes 3f2a9c1b"],
  async run(args, session) {
    atMostOne(args, ["base", "root", "staged", "unstaged"]);
    const isRange = args.base !== undefined || args.root;
    if (args.target !== undefined && !isRange)
      throw usageError("--target needs --base or --root", "say where the range begins");
    if (args["include-untracked"] && (isRange || args.staged))
      throw usageError("only a working tree has untracked files", "leave out --include-untracked");
    const { ledger, context } = session;
    const { id, created } = await captureRevision(await readWriter(session, args), {
      source: captureSource(args),
      base: args.base,
      target: args.target,
      paths: args.path,
      summary: args.summary,
      supersedes: args.supersedes,
      includeUntracked: args["include-untracked"],
      allowEmpty: args["allow-empty"],
      bean: args.bean && (await findBeanAnywhere(context, args.bean)).id,
    });
    const revision = findRevision(await loadCatalogue(ledger), id);
    const { diffstat, summary } = revision.capture.payload;
    const isOtherSummary = args.summary && redact(args.summary).text !== summary;
    const summary_kept = isOtherSummary && "this change was captured before, and keeps the summary that it had";
    return {
      document: { revision: revisionView(ledger, revision), diffstat, ...createdCounts(created) },
      diagnostics: [...staleDiagnostics(revision), ...toDiagnostics({ summary_kept })],
      text: () => revisionText(revision),
    };
  },
});

function captureSource(args: Record<"base" | "root" | "staged" | "unstaged", unknown>): CaptureOptions["source"] {
  if (args.root) return "git_root_commit";
  if (args.base !== undefined) return "git_commit_range";
  if (args.staged) return "git_staged";
  return args.unstaged ? "git_unstaged" : "git_worktree";
}
