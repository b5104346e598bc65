// A failed bean that is handed over again as it was will most likely fail in the same way.

import { isBeanFile } from "#beans";
import { changesBetween, hasCommit } from "#git";
import type { Ledger } from "#ledger";
import { type Contract, digestSections } from "#relay/contract";
import { type Relay, sinceAssignment } from "#relay/rules";
import { loadRelay } from "#relay/store";

/** `next` is the new assignment: its terms, the bean's body, and the commit that it goes on. */
export async function unchangedRetryWarnings(
  ledger: Ledger,
  previous: Relay | undefined,
  next: { contract: Contract; body: string; tip: string },
): Promise<string[]> {
  const attempt = previous?.attempts.at(-1);
  if (previous?.state !== "returned" || attempt === undefined || attempt.cause) return [];
  const { id, assignment, attempts } = previous;
  const isSameBean =
    Bun.deepEquals({ ...next.contract, due: "" }, { ...previous.contract, due: "" }) &&
    Bun.deepEquals(digestSections(next.body), assignment.payload.sections);
  if (!isSameBean) return [];
  const verdict = sinceAssignment(await loadRelay(ledger, id)).findLast((event) => event.type === "relay.verify");
  const failed = verdict?.payload.commits[0]?.commit;
  if (failed === undefined || !(await hasCommit(ledger.repository, failed))) return [];
  const changes = await changesBetween(ledger.repository, failed, next.tip);
  if (changes.some(({ path }) => !isBeanFile(assignment.payload, path))) return [];
  return [
    `attempt ${attempts.length} failed on ${attempt.failing.join(", ")} with no cause recorded, and neither the bean nor its branch has changed since; if it fails there again, only the owner can allow another try. \`baton note ${id} "…"\` tells the executor what to do differently`,
  ];
}
