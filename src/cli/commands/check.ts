import { isClosed } from "../../beans/fields.ts";
import { findBean, openStore, readAllBeans } from "../../beans/store.ts";
import { lintContract } from "../../relay/contract/lint.ts";
import { HANDOFF_TAG } from "../../relay/contract/terms.ts";
import { BatonError } from "../../system/error.ts";
import { plural } from "../../system/text.ts";
import { command, optionalOperand } from "../command.ts";
import { filled } from "../values.ts";

export default command({
  summary: "Lint contracts",
  description: "Exits 1 if it finds anything. It runs none of a contract's commands.",
  args: { id: optionalOperand(`One bean; by default, every open one with the tag ${HANDOFF_TAG}`, filled) },
  examples: ["baton check", "baton check k3x9"],
  run(args, context) {
    const store = openStore(context);
    const beans =
      args.id === undefined
        ? readAllBeans(store).beans.filter(
            ({ document: { fields } }) => fields.tags.includes(HANDOFF_TAG) && !isClosed(fields.status),
          )
        : [findBean(store, args.id)];
    const contract_issues = beans.flatMap(({ id, document }) =>
      lintContract(document).map((finding) => ({ bean_id: id, ...finding })),
    );
    const result = { contracts: beans.length, contract_issues };
    if (contract_issues.length === 0) return result;
    throw new BatonError("CHECK_FINDINGS", `found ${plural(contract_issues.length, "problem")}`, {
      details: contract_issues.map(({ bean_id, message, remedy }) => `${bean_id}: ${message}: ${remedy}`),
      hint: "put them right, and run `baton check` again",
      facts: result,
    });
  },
  render: ({ contracts }) => `Checked ${plural(contracts, "contract")}, and found nothing wrong.`,
});
