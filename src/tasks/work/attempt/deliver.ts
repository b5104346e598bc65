// Handing work that has passed to its verifier. What the agent can mend goes back to it.
import * as v from "valibot";
import type { Ledger } from "#ledger";
import { fenced } from "#markdown";
import { pinnedFiles, progress } from "#relay/acts";
import type { Relay } from "#relay/rules";
import { BatonError, hasCode, keepOwnError, truncate } from "#system";
import { findClaimRun } from "../../bean-run/start.ts";
import { readyBean } from "../../review/submit.ts";
import type { WorkBean } from "../survey.ts";
import { type ExecuteOptions, openHeld } from "./execute.ts";
import { reopenRun } from "./reopen.ts";

/** The stops that are about the work itself, and not about this machine or the contract. */
const FOR_THE_AGENT = ["NOT_PROVEN", "UNREAD_NOTE", "OTHER_BEAN", "NOT_YOUR_ROLE", "TRUST_CHANGE", "UNPUSHED_WORK"];

const MAX_REPEATS = 2;

const MeasuredSchema = v.array(v.object({ name: v.string(), status: v.string() }));

export async function deliver(ledger: Ledger, bean: WorkBean, options: ExecuteOptions): Promise<void> {
  const { id } = bean;
  const { job } = options;
  job.setPhase("proving");
  // `ready` fetches for itself.
  const synced = await openHeld(ledger, bean, { ...options, fetches: false });
  const log = synced && (await findClaimRun(synced.ledger, synced.relay));
  if (synced === undefined || log === undefined) return;
  const [first, last] = [log.run.finished[0], log.run.finished.at(-1)];
  const outcome = await readyBean(synced.ledger, id, {
    push: true,
    message: first?.event.payload.approach,
    explanation: last?.result.explanation,
    prove: false,
    leaveBehind: false,
    unchecked: undefined,
    confirm: [],
    branch: undefined,
    requireTrusted: options.requireTrusted,
  }).catch(keepOwnError);
  if (!(outcome instanceof BatonError)) return job.say(`ready: ${outcome.proof?.summary ?? "its checks pass"}`, "good");
  const isPosted = outcome.kind === "failed" || isPinnedFileEdited(synced.relay, outcome);
  if (!isPosted && !hasCode(outcome, ...FOR_THE_AGENT)) throw outcome;
  const { code, message, details } = outcome;
  const title = code === "UNREAD_NOTE" ? "Act on what was posted meanwhile" : "Mend what stopped the delivery";
  const why = `It could not be delivered: ${message}.${details.length > 0 ? `\n\n${fenced(details.join("\n"))}` : ""}`;
  // The agent has been told this very thing, and could not mend it.
  if (
    code !== "UNREAD_NOTE" &&
    log.run.plan.steps.slice(-MAX_REPEATS).filter(({ bean }) => bean?.why?.split("\n")[0] === why.split("\n")[0])
      .length === MAX_REPEATS
  )
    throw outcome.with({ hint: `tell the agent what to do, with \`baton note ${id} "…"\`` });
  await reopenRun(log, synced, { title, why });
  job.say(`back with the agent: ${message}`);
  // `ready` has posted that it is blocked, and nobody needs to answer that.
  if (isPosted)
    await progress(synced.ledger, id, { text: truncate(`The agent goes on: ${message}`, 500), branch: undefined });
}

/** Any other input that has left its pin is outside the agent's folder. */
function isPinnedFileEdited(relay: Relay, { code, facts }: BatonError): boolean {
  const own = pinnedFiles(relay).map(({ name }) => name);
  const inputs = code === "PIN_MISMATCH" && v.is(MeasuredSchema, facts.inputs) ? facts.inputs : [];
  const wrong = inputs.filter(({ status }) => status === "mismatch" || status === "unmeasured");
  return wrong.length > 0 && wrong.every(({ name }) => own.includes(name));
}
