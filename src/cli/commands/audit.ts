import { openLedger } from "#ledger";
import { auditRelay } from "#relay/audit";
import { openRelay } from "#relay/store";
import { BatonError, oneLine, plural } from "#system";
import { command } from "../args/command.ts";
import { BRANCH, ID } from "../args/relay.ts";

export default command({
  meta: { description: "Compare what was pushed since the claim with what the contract allowed" },
  details: "It looks at every repository that the limits name, exits 1 if it finds anything, and reverts nothing.",
  args: { id: ID, branch: BRANCH },
  examples: ["baton audit k3x9"],
  run: async ({ id, branch }, context) =>
    auditRelay(await openRelay(await openLedger(context), id, { branch }), { thorough: true }),
  render: ({ id, since, findings, others, unchecked }, terminal) =>
    [
      ...findings.flatMap(({ kind, message, by }) => [
        `${terminal.paint("red", kind)}  ${oneLine(message)}`,
        terminal.paint("dim", `  ${oneLine(by)}`),
      ]),
      ...(findings.length === 0 ? [`Found nothing outside the contract of ${id} since ${since}.`] : []),
      ...others.map(({ message, by }) => terminal.paint("dim", oneLine(`Not charged to ${id}: ${message} (${by})`))),
      ...unchecked.map((what) => `Not checked: ${what}`),
    ].join("\n"),
  failure(audit) {
    const { id, findings, unreachable } = audit;
    const duplicate = findings.find(({ kind }) => kind === "duplicate-id");
    if (findings.length > 0) {
      const hint = duplicate
        ? "the coordinator gives a duplicate a new id; `baton status` says how"
        : "the owner decides what follows; revert nothing without their word";
      return new BatonError("AUDIT_FINDINGS", `${id} has ${plural(findings.length, "finding")}`, {
        hint,
        facts: { ...audit },
      });
    }
    const parts = {
      kind: "unreachable",
      hint: "run it again when every repository answers",
      facts: { ...audit },
    } as const;
    return unreachable ? new BatonError("UNREACHABLE", `the audit of ${id} is incomplete`, parts) : undefined;
  },
});
