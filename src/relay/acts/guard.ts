// What `create`, `update`, `delete`, `archive` and `reid` may not do to a bean that is assigned.
import { posix } from "node:path";
import type { Bean, BeanDocument } from "#beans";
import { shortActor } from "#identity";
import { findLedger, type Ledger } from "#ledger";
import { alteredSections, CONTRACT_KEYS, digestSections, HANDOFF_TAG, READY_TAG } from "#relay/contract";
import { isOpen, nameIn, type Relay } from "#relay/rules";
import {
  currentActor,
  findRelay,
  heldRelays,
  holdsClaim,
  isProvisional,
  loadRelay,
  readLogSections,
  withJournal,
  worksHere,
} from "#relay/store";
import { type BatonError, type Context, stop } from "#system";

export async function guardCreate(context: Context): Promise<void> {
  const ledger = await findLedger(context);
  if (ledger !== undefined) await requireNoOtherClaim(ledger, await currentActor(ledger));
}

/** `after` is what the bean would become, or undefined if it is to be deleted or archived. */
export async function guardChange(context: Context, before: Bean, after: BeanDocument | undefined): Promise<void> {
  const ledger = await findLedger(context);
  if (ledger === undefined) return;
  const relay = await knownRelay(ledger, before);
  const actor = await currentActor(ledger, relay);
  if (after !== undefined && relay?.claim?.actor === actor && holdsClaim(ledger.repository, relay)) {
    if (isProvisional(withJournal(await loadRelay(ledger, relay.id)))) {
      throw stop("PROVISIONAL", `the claim on ${relay.id} is provisional, and an edit now would conflict with it`, {
        hint: `say it with \`baton progress ${relay.id} "…"\`, or ${worksHere({ ledger, relay }) ? `finish with \`baton ready ${relay.id}\`` : "edit the bean after `baton sync`"}`,
      });
    }
    guardHolder(relay, before.document, after);
    context.progress.say("This edit is part of your work: commit and push it before `baton ready`.");
    return;
  }
  await requireNoOtherClaim(ledger, actor, before.id);
  if (relay === undefined || !isOpen(relay)) return;
  const inCharge = [relay.contract.coordinator, relay.contract.owner].includes(actor);
  const between = relay.state === "returned" || relay.state === "escalated";
  // Between two attempts the coordinator may edit the bean, but not its status.
  if (between && inCharge && after?.fields.status === before.document.fields.status) return;
  throw assignedError(relay, inCharge);
}

export async function requireNoOtherClaim(ledger: Ledger, actor: string, id?: string): Promise<void> {
  const held = (await heldRelays(ledger)).find((relay) => relay.claim?.actor === actor && relay.id !== id);
  if (held === undefined) return;
  throw stop(
    "HOLDING_CLAIM",
    `${shortActor(actor)} holds the claim on ${held.id} in this working tree, and so may ${id ? `not edit ${id}` : "create no bean"}`,
    {
      hint: `tell the coordinator, ${nameIn(held, "coordinator")}, with \`baton progress ${held.id} "…"\`; if that claim has ended, \`baton log ${held.id}\` finds out`,
    },
  );
}

/** The relay of a bean as this clone knows it, from its ledger or from the commits that a plain `git pull` brought. */
export async function knownRelay(ledger: Ledger, bean: Bean): Promise<Relay | undefined> {
  const { relay } = withJournal(await loadRelay(ledger, bean.id));
  if (relay !== undefined || !bean.document.fields.tags.includes(HANDOFF_TAG)) return relay;
  return (await findRelay(ledger, bean.id))?.relay;
}

function guardHolder(relay: Relay, before: BeanDocument, after: BeanDocument): void {
  const changed = (read: (document: BeanDocument) => unknown): boolean => !Bun.deepEquals(read(before), read(after));
  const recordsAfter = readLogSections(after.body);
  const assigned = relay.assignment.payload.sections.map(({ title }) => title);
  const contractSections = digestSections(before.body).filter(({ title }) => assigned.includes(title));
  const touched = [
    changed(({ fields }) => fields.status) && "its status",
    ...[READY_TAG, HANDOFF_TAG].map((tag) => changed(({ fields }) => fields.tags.includes(tag)) && `the tag ${tag}`),
    changed(({ header }) => CONTRACT_KEYS.map((key) => header[key])) && "its contract",
    ...alteredSections(after.body, contractSections).map((title) => `its contract (${title})`),
    readLogSections(before.body).some((record) => !recordsAfter.some((text) => text.includes(record))) &&
      "what it already records",
  ].filter((part) => part !== false);
  if (touched.length === 0) return;
  throw stop("NOT_YOUR_ROLE", `the executor of ${relay.id} may not change ${touched.join(", or ")}`, {
    hint: `when the work is pushed, run \`baton ready ${relay.id}\`; the verifier, ${nameIn(relay, "verifier")}, closes it`,
  });
}

function assignedError(relay: Relay, inCharge: boolean): BatonError {
  const { id, state, claim } = relay;
  const advice = claim
    ? `post a correction with \`baton note ${id} "…"\``
    : `before a claim, edit its file and run \`baton assign ${id}\` again, or withdraw it with \`baton cancel ${id}\``;
  const standing = claim ? `${state}, held by ${shortActor(claim.actor)}` : state;
  return stop("ASSIGNED", `${id} is handed over (${standing}), and only a verification closes it`, {
    hint: inCharge
      ? advice
      : `ask its coordinator, ${nameIn(relay, "coordinator")}; \`baton log ${id}\` shows how it stands`,
    facts: { state, holder: claim?.actor ?? null },
  });
}

/** Of two files with one id, the one that was handed over keeps it. */
export async function guardReid(context: Context, duplicate: Bean): Promise<void> {
  const ledger = await findLedger(context);
  if (ledger === undefined) return;
  const relay = await knownRelay(ledger, duplicate);
  await requireNoOtherClaim(ledger, await currentActor(ledger, relay));
  if (relay === undefined) return;
  const { path, store } = relay.assignment.payload;
  if (posix.join(store, duplicate.path) !== path) return;
  throw stop("ASSIGNED", `${path} is the bean that was handed over, so it keeps its id`, {
    hint: "name the other file",
  });
}
