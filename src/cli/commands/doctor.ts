import { staleLockError } from "../../git/local-faults.ts";
import { openLedger } from "../../ledger/ledger.ts";
import { type Context, offline, silent } from "../../system/context.ts";
import { BatonError } from "../../system/error.ts";
import { oneLine, plural } from "../../system/text.ts";
import type { Diagnosis } from "../../tasks/doctor/finding.ts";
import { examineForges, examineKey, examineRecords } from "../../tasks/doctor/records.ts";
import { examineGit, examineRemote } from "../../tasks/doctor/remote.ts";
import { command } from "../args/command.ts";

const STYLES = { ok: "green", warning: "yellow", problem: "red", skipped: "dim" } as const;

export default command({
  meta: {
    description: "Check git, the remote, your key and what is not yet delivered, with a remedy for each finding",
  },
  details:
    "To see whether the remote takes Baton's refs, it pushes an empty commit to a new one and deletes it. Exits 1 on a problem.",
  args: {},
  examples: ["baton doctor"],
  async run(_, context) {
    const git = await examineGit(context);
    return { checks: [git, ...(git.status === "problem" ? [] : await examineRepository(context))] };
  },
  render: ({ checks }, terminal) =>
    checks
      .map(
        ({ name, status, finding, remedy }) =>
          `${terminal.paint(STYLES[status], status.padEnd(7))}  ${name.padEnd(10)}  ${oneLine(finding)}${remedy ? `\n${" ".repeat(21)}${oneLine(remedy)}` : ""}`,
      )
      .join("\n"),
  failure({ checks }) {
    const problems = checks.filter(({ status }) => status === "problem");
    return (
      problems[0] &&
      new BatonError("PROBLEMS_FOUND", `found ${plural(problems.length, "problem")}`, {
        hint: problems[0].remedy ?? "",
        facts: { checks },
      })
    );
  },
});

async function examineRepository(context: Context): Promise<Diagnosis[]> {
  try {
    const online = await openLedger(context);
    const locks = await staleLockError(online.repository);
    if (locks) throw locks;
    const remote = await examineRemote(online);
    const isReachable = remote[0]?.status === "ok" || remote[0]?.status === "warning";
    // A remote that did not answer once is not waited for again.
    const ledger = isReachable ? online : await openLedger(silent(offline(context)));
    return [
      ...remote,
      await examineKey(ledger),
      ...(isReachable ? await examineForges(ledger) : []),
      await examineRecords(ledger, { isReachable }),
    ];
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    return [{ name: "repository", status: "problem", finding: error.message, remedy: error.hint }];
  }
}
