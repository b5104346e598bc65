// What the relay and the store know of a bean, in the terms of a handoff.
import { readOutline } from "../../beans/outline.ts";
import type { Bean, Store } from "../../beans/store.ts";
import { type HandoffFields, outlineFields } from "../../handoff/compose.ts";
import { type DriftOptions, holderNamedInBody } from "../../handoff/drift.ts";
import type { AssumedBeanState } from "../../handoff/events.ts";
import { givenActor } from "../../identity/actor.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { knownRelay } from "../../relay/acts/guard.ts";
import { itemText } from "../../relay/contract/rows.ts";
import { parseSource } from "../../relay/contract/source.ts";
import { LEDGER } from "../../relay/contract/terms.ts";
import { isOpen, type Relay } from "../../relay/rules/state.ts";
import { holdsClaim } from "../../relay/store/holding.ts";
import { findRelay } from "../../relay/store/load.ts";
import { slashPath } from "../../system/disk/files.ts";
import { redact } from "../../system/redact.ts";

export async function factsOf(
  ledger: Ledger,
  store: Store,
  bean: Bean,
): Promise<{ assumed: AssumedBeanState; fields: HandoffFields; references: string[] }> {
  const relay = await knownRelay(ledger, bean);
  const { fields, body } = bean.document;
  const folder = slashPath(ledger.repository.top, store.root) || ".";
  const claim = relay && claimOf(ledger, relay);
  const holder = relay ? claim?.holder : fields.status === "in-progress" ? holderNamedInBody(body) : undefined;
  const outline = outlineFields(readOutline(body));
  const contract = relay && isOpen(relay) ? relay.contract : undefined;
  return {
    assumed: {
      title: redact(fields.title, { personal: true }).text,
      status: fields.status,
      store: folder,
      ...(holder && { holder }),
      ...(claim?.own && { own_claim: claim.id }),
    },
    fields: contract
      ? {
          ...outline,
          acceptance_criteria: contract.items.map(itemText),
          how_to_verify: [contract.setup, ...contract.items.map((item) => "command" in item && item.command)]
            .filter(Boolean)
            .join("\n"),
          do_not_touch: [`Push only to ${contract.push_to.join(", ")}.`, ...contract.limits],
        }
      : outline,
    references: [
      folder === "." ? bean.path : `${folder}/${bean.path}`,
      ...(contract?.inputs ?? []).flatMap(({ source }) =>
        ["git", "file"].includes(parseSource(source)?.kind ?? "") ? source.replace(/^(git|file):(?!\/\/)/, "") : [],
      ),
      ...(contract && contract.report_to !== LEDGER ? [contract.report_to] : []),
    ],
  };
}

export async function relayOf(ledger: Ledger, bean: string): Promise<DriftOptions["relay"]> {
  const relay = (await findRelay(ledger, bean))?.relay;
  return relay && { closed: relay.state === "closed", claim: claimOf(ledger, relay) };
}

function claimOf(ledger: Ledger, relay: Relay): NonNullable<DriftOptions["relay"]>["claim"] {
  const { claim } = relay;
  const own = holdsClaim(ledger.repository, relay) || givenActor(ledger.context) === claim?.actor;
  return claim && { holder: claim.actor, id: claim.payload.claim, own };
}
