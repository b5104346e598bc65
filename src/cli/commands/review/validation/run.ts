import { DEFAULT_CHECK_TIMEOUT, describeFailure } from "#checks";
import { appendFeedback, checkRevision, validationStatus } from "#review";
import { formatTime, parseDuration, shellWord } from "#system";
import { flag, operands, option, requiredOption } from "../../../args/command.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import {
  EXACT_REVISION,
  REVISION,
  readRevision,
  readTextArg,
  SIGN_KEY,
  TRACK,
  textArgs,
  title,
} from "../../../args/review/flags.ts";
import { readWriter } from "../../../args/review/writer.ts";
import { duration } from "../../../args/values.ts";
import { recordedOutput } from "../../../text/review/output.ts";

export default reviewCommand({
  meta: { description: "Run a check on the revision, and record its real exit code and output" },
  details: "Exits 5 if it fails, and 3 if the working tree no longer matches the revision.",
  schema: "validation-run",
  args: {
    command: operands("After --: a program and its arguments, or one shell command in quotes", { required: true }),
    revision: REVISION,
    "exact-revision": EXACT_REVISION,
    track: TRACK,
    "check-name": requiredOption("What is checked", { value: "NAME", read: title }),
    fresh: flag("Run it on a rebuilt copy of the revision, which has no ignored files"),
    timeout: option(`By default, ${DEFAULT_CHECK_TIMEOUT}`, { value: "DURATION", read: duration }),
    ...textArgs("summary", "What it covers"),
    "sign-key": SIGN_KEY,
  },
  examples: ["baton review validation run --track agent:codex-41 --check-name tests -- npm test"],
  async run(args, session) {
    const { context, ledger } = session;
    const { revision } = await session.open(readRevision(args));
    const writer = await readWriter(session, args);
    const text = await readTextArg("summary", args, context);
    const command =
      args.command.length === 1
        ? args.command.join("")
        : args.command.map((word) => (word.startsWith("~") ? `''${shellWord(word)}` : shellWord(word))).join(" ");
    const { "check-name": name, fresh, track } = args;
    const started_at = formatTime(context.now());
    const timeout = parseDuration(args.timeout ?? "");
    const result = await checkRevision(ledger, revision, { name, command, fresh, timeout });
    const { exitCode, timedOut, output } = result;
    const status = validationStatus(result);
    const times = { started_at, completed_at: formatTime(context.now()) };
    const measured = { fresh, timed_out: timedOut, output };
    const ran = { name, command, status, exit_code: exitCode, measured, ...times };
    const written = await appendFeedback(writer, revision, {
      type: "review.validation",
      payload: { ...ran, track, text, trigger: "manual", logs: [] },
    });
    const recorded = recordedOutput(written, { status, exitCode, timedOut, output, fresh, measured: true });
    const { edited = [] } = result;
    const message =
      edited.length > 0
        ? `${name} passed, but files of the revision changed while it ran, so it is recorded as errored`
        : `${name} ${describeFailure(result)}, and that is recorded`;
    const lastLines = output === "" ? [] : output.split("\n").slice(-20);
    const failure = {
      code: "CHECK_FAILED",
      kind: "failed",
      message,
      details: edited.length > 0 ? edited.slice(0, 10) : lastLines,
      hint: `${edited.length > 0 ? "to keep those changes" : "fix it"}, capture again with --supersedes, and run it again`,
    } as const;
    return { ...recorded, failure: status === "passed" ? undefined : failure };
  },
});
