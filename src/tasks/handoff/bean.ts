// What a handoff takes from its bean, and from that bean's relay.

import { type Bean, readOutline, type Store } from "#beans";
import { type AssumedBeanState, type HandoffFields, holderNamedInBody, type KnownClaim, outlineFields } from "#handoff";
import type { Ledger } from "#ledger";
import { knownRelay } from "#relay/acts";
import { itemText, LEDGER, parseSource } from "#relay/contract";
import { isOpen, type Relay } from "#relay/rules";
import { redact, slashPath } from "#system";
import { isHolder } from "../actor.ts";

export async function describeBean(
  ledger: Ledger,
  store: Store,
  bean: Bean,
): Promise<{ assumed: AssumedBeanState; fields: HandoffFields; references: string[] }> {
  const relay = await knownRelay(ledger, bean);
  const { fields, body } = bean.document;
  const folder = slashPath(ledger.repository.top, store.root) || ".";
  const claim = relay && describeClaim(ledger, relay);
  const holder = relay ? claim?.holder : fields.status === "in-progress" ? holderNamedInBody(body) : undefined;
  const contract = relay && isOpen(relay) ? relay.contract : undefined;
  const commands = [contract?.setup, ...(contract?.items ?? []).map((item) => "command" in item && item.command)];
  return {
    assumed: {
      title: redact(fields.title, { personal: true }).text,
      status: fields.status,
      store: folder,
      ...(holder && { holder }),
      ...(claim?.own && { own_claim: claim.id }),
    },
    fields: {
      ...outlineFields(readOutline(body)),
      ...(contract && {
        acceptance_criteria: contract.items.map(itemText),
        how_to_verify: commands.filter(Boolean).join("\n"),
        do_not_touch: [`Push only to ${contract.push_to.join(", ")}.`, ...contract.limits],
      }),
    },
    references: [
      folder === "." ? bean.path : `${folder}/${bean.path}`,
      ...(contract?.inputs ?? []).flatMap(({ source }) =>
        ["git", "file"].includes(parseSource(source)?.kind ?? "") ? source.replace(/^(git|file):(?!\/\/)/, "") : [],
      ),
      ...(contract && contract.report_to !== LEDGER ? [contract.report_to] : []),
    ],
  };
}

export function describeClaim(ledger: Ledger, relay: Relay): KnownClaim | undefined {
  const { claim } = relay;
  return claim && { holder: claim.actor, id: claim.payload.claim, own: isHolder(ledger, relay) };
}
