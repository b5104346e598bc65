// Warnings about a contract that is valid, but may not do what its writer meant.

import { enrolledKeys, shortActor, type Trust, usesKeys } from "#identity";
import { withoutComments } from "#markdown";
import {
  type BeanTerms,
  type Contract,
  handleWarnings,
  IN_PLACE,
  parseAddress,
  parseSource,
  ROLES,
  TITLES,
} from "#relay/contract";
import { allowsPush } from "#relay/rules";
import { oneLine, truncate } from "#system";
import { contradictionWarnings } from "./contradictions.ts";

interface WarningOptions {
  branch: string;
  trust: Trust;
  now: Date;
  beanTerms: BeanTerms;
}

export function assignWarnings(contract: Contract, { branch, trust, now, beanTerms }: WarningOptions): string[] {
  const { trust_branch, owner, due, check_on } = contract;
  const lacksKey = usesKeys(trust) && enrolledKeys(trust, owner).length === 0;
  const reachable = [branch, IN_PLACE].includes(check_on) || allowsPush(contract, parseAddress(check_on, "ref"));
  return [
    ...proseWarnings(contract, beanTerms),
    ...contradictionWarnings(contract, beanTerms),
    ...handleWarnings(contract),
    !reachable && `the checks run on ${check_on}, which the executor may not push to`,
    trust_branch === undefined &&
      "the remote names no default branch, so no key is trusted; name one with --trust-branch",
    trust_branch === branch && `${branch} is also the trust branch, so whoever can push the work can enrol keys`,
    lacksKey &&
      `the owner, ${shortActor(owner)}, has no enrolled key, and will need one to lift a limit; the owner gets one with \`baton key init\`, and then \`baton key enroll\``,
    Date.parse(due) < now.getTime() && `\`started\` is due at ${due}, which has passed`,
  ].filter((line) => line !== false);
}

function proseWarnings(contract: Contract, { terms, roleRows, remarks }: BeanTerms): string[] {
  const unnamed = ROLES.flatMap((role) => {
    const words = roleRows.find((row) => row.role === role)?.words;
    if (!words || terms[role] !== undefined || role === "coordinator") return [];
    return `${quote(words)} names no actor, so the ${role} is ${shortActor(contract[role])}; --${role} names one`;
  });
  const inputs = contract.inputs.flatMap(({ name, source }) =>
    parseSource(source) ? [] : `Baton cannot measure the input "${name}", so the executor has to confirm it`,
  );
  const items = contract.items.flatMap((item, index) =>
    "text" in item
      ? `item ${index + 1}, ${quote(item.text)}, is not of the form NAME: \`COMMAND\`, so the verifier has to confirm it`
      : [],
  );
  const prose = (["inputs", "done"] as const).flatMap((kind) =>
    remarks[kind]
      .filter((remark) => withoutComments(remark).trim() !== "")
      .map(
        (remark) =>
          `${quote(remark)} in ${TITLES[kind]} is no row or item, so nothing checks it; make it one if it must hold`,
      ),
  );
  return [...unnamed, ...inputs, ...items, ...prose];
}

function quote(text: string): string {
  return `"${truncate(oneLine(text), 60)}"`;
}
