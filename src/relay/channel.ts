// What the roles say to one another between the publications: reports, progress and notes.
import type { Ledger } from "../ledger/ledger.ts";
import { BatonError, isKind } from "../system/error.ts";
import { oneLine } from "../system/text.ts";
import { currentActor, presumedExecutor, requireHolder } from "./acting.ts";
import { requireTurn } from "./authority.ts";
import { contractError } from "./contract/lint.ts";
import { formFindings } from "./contract/lint-terms.ts";
import { requireNoSecret } from "./contract/secrets.ts";
import { itemName } from "./contract/terms.ts";
import type { PayloadOf, ReportKind } from "./events.ts";
import { handedBean } from "./handed.ts";
import { type Opened, openRelay } from "./open.ts";
import { type Posted, post } from "./post.ts";
import { withProgress } from "./record.ts";
import { republish, revise } from "./revise.ts";
import { amend, type Relay } from "./state.ts";
import { unpushedHere } from "./unpushed.ts";

export async function report(
  ledger: Ledger,
  input: string,
  line: { kind: ReportKind; text: string; item: string | undefined },
): Promise<Posted> {
  const opened = await openRelay(ledger, input, { allowStale: true });
  const { relay } = opened;
  // An executor that cannot even claim must still be able to say why.
  const { actor, claim } =
    relay.claim === undefined
      ? { actor: presumedExecutor(opened), claim: undefined }
      : requireHolder(opened, "relay.report");
  const item = line.item === undefined ? undefined : knownItem(relay, line.item);
  return post(opened, actor, {
    type: "relay.report",
    payload: { assignment: relay.assignment.id, claim, kind: line.kind, text: line.text, item },
  });
}

export async function progress(
  ledger: Ledger,
  input: string,
  given: { text: string; branch: string | undefined },
): Promise<Posted & { published: boolean }> {
  const opened = await openRelay(ledger, input, { allowStale: true, branch: given.branch });
  const { actor, claim } = requireHolder(opened, "relay.progress");
  const payload = { assignment: opened.relay.assignment.id, claim, text: given.text };
  const posted = await post(opened, actor, { type: "relay.progress", payload });
  // A commit under unpushed work would force a merge on the executor for the sake of one line.
  const published = posted.delivered && (await unpushedHere(opened)).length === 0 && (await publishProgress(opened));
  if (!published) ledger.context.progress.say("It goes into the bean's Progress when the bean is next published.");
  return { ...posted, published };
}

export type Correction = Omit<PayloadOf<"relay.note">, "assignment"> & { allowSecret: boolean };

export async function note(ledger: Ledger, input: string, { allowSecret, ...correction }: Correction): Promise<Posted> {
  const opened = await openRelay(ledger, input, { allowStale: true });
  const { id, relay } = opened;
  const actor = await currentActor(ledger, relay);
  requireTurn(relay, "relay.note", actor);
  const names = relay.contract.inputs.map(({ name }) => name);
  const unknown = correction.expect.find(({ name }) => !names.includes(name));
  if (unknown !== undefined) {
    throw new BatonError("NO_SUCH_INPUT", `${id} has no input "${unknown.name}"`, {
      hint: names.length > 0 ? `its inputs are ${names.join(", ")}` : "leave out --expect",
    });
  }
  const findings = formFindings(amend(relay.contract, correction));
  if (findings.length > 0) throw contractError(id, findings);
  const values = [...correction.expect, ...correction.checks].map(({ value }) => value);
  if (!allowSecret) requireNoSecret(id, [...values, correction.setup ?? ""].join("\n"));
  return post(opened, actor, { type: "relay.note", payload: { assignment: relay.assignment.id, ...correction } });
}

/** The line is on the channel already, so a bean that cannot take it now is no failure. */
async function publishProgress(opened: Opened): Promise<boolean> {
  try {
    return await republish(opened, async (current) => {
      const bean = await handedBean(current);
      if (withProgress(bean.document.body, current.history) === bean.document.body) return { result: true };
      return {
        publication: revise(current, bean, { subject: `Record progress on ${current.id}`, event: undefined }),
        result: true,
      };
    });
  } catch (error) {
    if (!isKind(error, "stop") && !isKind(error, "unreachable")) throw error;
    opened.ledger.context.progress.warn(error.message);
    return false;
  }
}

function knownItem({ id, contract }: Relay, word: string): string {
  const names = contract.items.map(itemName);
  const name = names.includes(word) ? word : names[Number(word) - 1];
  if (name !== undefined) return name;
  throw new BatonError("NO_SUCH_ITEM", `Done when of ${id} has no item "${oneLine(word)}"`, {
    hint: `its items are ${names.join(", ")}`,
  });
}
