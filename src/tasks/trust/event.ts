import { checkSignatures, findPrincipal, VERIFICATIONS, verifiedSigners } from "#identity";
import { currentTrust, findEvent, type Ledger, readSubject } from "#ledger";
import { assignmentsIn } from "#relay/store";

/** An event with its best signature, judged by the trust branch that is named, or else by that of its bean's contract. */
export async function inspectEvent(ledger: Ledger, id: string, trustBranch: string | undefined) {
  const usual = await currentTrust(ledger, trustBranch);
  const stored = await findEvent(ledger, id);
  const own = assignmentsIn(await readSubject(ledger, stored.subject))[0]?.payload.contract.trust_branch;
  const { trust } = trustBranch || !own || own === usual.branch ? usual : await currentTrust(ledger, own);
  const { bytes, signatures, omitted, ...event } = stored;
  const rank = (signature: string): number =>
    VERIFICATIONS.indexOf(checkSignatures({ ...stored, signatures: [signature] }, trust));
  return {
    ...event,
    verification: checkSignatures(stored, trust),
    principal: findPrincipal(trust, stored) ?? null,
    signers: verifiedSigners(stored),
    message: Buffer.from(bytes).toString(),
    signature: signatures.toSorted((a, b) => rank(a) - rank(b))[0] ?? null,
  };
}
