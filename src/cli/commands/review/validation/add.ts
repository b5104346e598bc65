import { appendFeedback, CHECK_STATUSES, TRIGGERS, toDiagnostics } from "#review";
import { listChoices, option, options, requiredOption } from "../../../args/command.ts";
import { reviewCommand } from "../../../args/review/command.ts";
import { readRevision, readTextArg, textArgs, title, WRITE_ARGS } from "../../../args/review/flags.ts";
import { readWriter } from "../../../args/review/writer.ts";
import { integer, nonBlank, oneOf, time } from "../../../args/values.ts";
import { recordedOutput } from "../../../text/review/output.ts";

export default reviewCommand({
  meta: { description: "Record a check's result on your word; `validation run` measures one" },
  schema: "validation-add",
  writes: true,
  args: {
    ...WRITE_ARGS,
    "check-name": requiredOption("What was checked", { value: "NAME", read: title }),
    status: requiredOption(listChoices(CHECK_STATUSES), { value: "STATUS", read: oneOf(CHECK_STATUSES) }),
    command: option("The command that was run; it is not run again", { value: "COMMAND", read: nonBlank }),
    "exit-code": option("Its exit code", { value: "N", read: integer }),
    trigger: option(listChoices(TRIGGERS, "by default, manual"), { value: "TRIGGER", read: oneOf(TRIGGERS) }),
    "source-fingerprint": option("Your own name for the code that was checked", { value: "TEXT", read: nonBlank }),
    "started-at": option("When it began", { value: "TIME", read: time }),
    "completed-at": option("When it ended", { value: "TIME", read: time }),
    "log-content-hash": options("The hash of a log that is kept elsewhere", { value: "HASH", read: nonBlank }),
    ...textArgs("summary", "What it covered"),
  },
  examples: ['baton review validation add k3x9 --check-name tests --status passed --command "npm test" --exit-code 0'],
  async run(args, session) {
    const { revision } = await session.open(readRevision(args));
    const writer = await readWriter(session, args);
    const { status, command, "exit-code": exit_code } = args;
    const payload = {
      track: writer.track,
      key: args["idempotency-key"],
      name: args["check-name"],
      status,
      command,
      exit_code,
      trigger: args.trigger ?? "manual",
      fingerprint: args["source-fingerprint"],
      started_at: args["started-at"],
      completed_at: args["completed-at"],
      logs: args["log-content-hash"],
      text: await readTextArg("summary", args, session.context),
    };
    const disagrees = exit_code !== undefined && status === (exit_code === 0 ? "failed" : "passed");
    const diagnostics = toDiagnostics({
      validation_status_mismatch: disagrees && `the status is ${status}, but the exit code is ${exit_code}`,
    });
    const written = await appendFeedback(writer, revision, { type: "review.validation", payload });
    return recordedOutput(written, { status, measured: false }, diagnostics);
  },
});
