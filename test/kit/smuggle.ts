import { signMessage } from "../../src/identity/sshsig.ts";
import { eventText, LEDGER, overwrite, signatureOf, stemOf } from "../ledger/tree.ts";

/** Puts an event on a bean's channel without Baton's own refusals, as a determined agent could. */
export async function smuggle({ remote, coordinator, id }, { type, actor, payload, seed }) {
  const { events } = await coordinator.json("log", id);
  const assignment = events.findLast((event) => event.type === "relay.assign").id;
  const subject = `bean:${id}`;
  const text = eventText({ type, subject, actor, parents: [events.at(-1).id], payload: { assignment, ...payload } });
  const stem = stemOf(subject, text);
  const signature = seed && signMessage(Buffer.from(text), Buffer.from(seed, "hex"));
  await overwrite(
    remote,
    { [`${stem}.json`]: text, ...(signature && { [signatureOf(stem, signature)]: signature }) },
    LEDGER,
  );
}
