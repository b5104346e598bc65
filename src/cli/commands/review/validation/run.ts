import { DEFAULT_CHECK_TIMEOUT } from "#checks";
import { createdCounts, revisionsOfBean } from "#review";
import { oneLine, parseDuration, shellWord, truncate } from "#system";
import { recordCommand } from "#tasks";
import { flag, operands, option } from "../../../args/command.ts";
import { splitAtDashes } from "../../../args/parser/parse.ts";
import {
  checkFailure,
  checkLines,
  checksView,
  findSetup,
  noChecksError,
  runBeanChecks,
} from "../../../args/review/checks.ts";
import { type ReviewSession, reviewCommand } from "../../../args/review/command.ts";
import { ID_VALUE, readRevision, readTextArg, SIGN_KEY, TRACK, textArgs, title } from "../../../args/review/flags.ts";
import { readWriter } from "../../../args/review/writer.ts";
import { duration } from "../../../args/values.ts";
import { recordedOutput } from "../../../text/review/output.ts";

export default reviewCommand({
  meta: { description: "Run the bean's checks or one command on the revision, and record the real results" },
  details:
    "Exits 5 if one fails. The bean's checks run on a rebuilt copy where the working tree is not the revision; a command then exits 3, unless --fresh is given.",
  schema: "validation-run",
  writes: true,
  args: {
    command: operands("The bean or the revision; then after --, a program and its arguments, or one shell command", {
      required: false,
    }),
    revision: option("The bean or the revision; by default, the only current one here", ID_VALUE),
    "exact-revision": option("The same as --revision", ID_VALUE),
    track: TRACK,
    "check-name": option("The command's name; with no command, the one check of the bean to run", {
      value: "NAME",
      read: title,
    }),
    fresh: flag(
      "Run it on a rebuilt copy of the revision, which has no ignored files, after the bean's or the config's set-up",
    ),
    timeout: option(`By default the bean's, or ${DEFAULT_CHECK_TIMEOUT}`, { value: "DURATION", read: duration }),
    ...textArgs("summary", "What it covers"),
    "sign-key": SIGN_KEY,
  },
  examples: ["baton review validation run k3x9", "baton review validation run k3x9 --check-name lint -- npm run lint"],
  async run(args, session) {
    const { "check-name": name, fresh } = args;
    const { id, words } = splitOperands(args.command, session, name !== undefined);
    const { revision } = await session.open(readRevision({ ...args, id }));
    const writer = await readWriter(session, args);
    const text = await readTextArg("summary", args, session.context);
    const options = { track: writer.track, text, fresh, timeout: parseDuration(args.timeout ?? "") };
    const command =
      words.length === 1
        ? words.join("")
        : words.map((word) => (word.startsWith("~") ? `''${shellWord(word)}` : shellWord(word))).join(" ");
    const checks =
      words.length === 0
        ? await runBeanChecks(writer, revision, { ...options, only: name })
        : [
            await recordCommand(writer, revision, {
              ...options,
              command,
              name: name ?? nameOf(command),
              setup: fresh ? await findSetup(writer, revision) : undefined,
            }),
          ];
    // The keys of a single result describe the first check that failed, or else the last.
    const shown = checks.find(({ status }) => status !== "passed") ?? checks.at(-1);
    if (shown === undefined) throw await noChecksError(session.ledger, revision);
    const { exitCode, timedOut, output } = shown.result;
    const fields = { status: shown.status, exitCode, timedOut, output, fresh: shown.fresh, measured: true };
    const recorded = recordedOutput(shown.written, fields);
    const created = checks.flatMap(({ written }) => (written.isNew ? written.event : []));
    return {
      ...recorded,
      document: { ...recorded.document, ...createdCounts(created), validationChecks: checksView(checks) },
      text: (terminal) => [...checkLines(checks), recorded.text(terminal)].join("\n"),
      failure: checkFailure(checks),
    };
  },
});

/** A command that has a --check-name needs no `--` before it, so its first word is an id only if it names something. */
function splitOperands(
  all: readonly string[],
  { context, ledger, catalogue }: ReviewSession,
  hasName: boolean,
): { id: string | undefined; words: readonly string[] } {
  const [before] = splitAtDashes(all, context.words);
  const [first = "", ...rest] = all;
  const isKnown =
    first.startsWith("rev:") ||
    (first.length >= 4 && catalogue.some(({ id }) => id.startsWith(first))) ||
    revisionsOfBean(ledger, catalogue, first).length > 0;
  const isId = before.length === 1 && (isKnown || (!hasName && /^[\w.-]+$/.test(first)));
  return isId ? { id: first, words: rest } : { id: undefined, words: all };
}

function nameOf(command: string): string {
  return truncate(oneLine(command), 60);
}
