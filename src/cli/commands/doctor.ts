import { BatonError, oneLine, plural } from "#system";
import { diagnose } from "#tasks";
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
  run: async (_, context) => ({ checks: await diagnose(context) }),
  render: ({ checks }, terminal) =>
    checks
      .map(
        ({ name, status, finding, remedy }) =>
          `${terminal.paint(STYLES[status], status.padEnd(7))}  ${name.padEnd(10)}  ${oneLine(finding)}${remedy ? `\n${" ".repeat(21)}${oneLine(remedy)}` : ""}`,
      )
      .join("\n"),
  failure({ checks }) {
    const problems = checks.filter(({ status }) => status === "problem");
    const parts = { hint: problems[0]?.remedy ?? "", facts: { checks } };
    return problems[0] && new BatonError("PROBLEMS_FOUND", `found ${plural(problems.length, "problem")}`, parts);
  },
});
