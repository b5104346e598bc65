// What a handoff takes from its bean, and from that bean's relay.

import { readOutline } from "../../beans/outline.ts";
import type { Bean, Store } from "../../beans/store.ts";
import { type HandoffFields, outlineFields } from "../../handoff/compose.ts";
import { holderNamedInBody, type KnownClaim } from "../../handoff/drift.ts";
import type { AssumedBeanState } from "../../handoff/events.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { knownRelay } from "../../relay/acts/guard.ts";
import { itemText } from "../../relay/contract/rows.ts";
import { parseSource } from "../../relay/contract/source.ts";
import { LEDGER } from "../../relay/contract/terms.ts";
import { isOpen, type Relay } from "../../relay/rules/state.ts";
import { slashPath } from "../../system/disk/files.ts";
import { redact } from "../../system/redact.ts";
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
