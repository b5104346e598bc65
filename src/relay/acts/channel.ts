// The commands that post a line: `report`, `progress`, `attempt` and `nudge`.

import { interruptedEvent, type Ledger } from "#ledger";
import { itemName } from "#relay/contract";
import { counted, formatSentence, type Relay, type ReportKind, silenceDeadline } from "#relay/rules";
import {
  openRelay,
  type PostResult,
  post,
  postAndPublish,
  presumedExecutor,
  publishPosted,
  readBlockers,
  requireActor,
  requireHolder,
  requireTextsFit,
  send,
  withoutOldProgress,
} from "#relay/store";
import { BatonError, formatTime, oneLine, parseDuration, resolveTime, stop, usageError } from "#system";
import { enterHereIfNeeded } from "./here/enter.ts";
import { isAheadOfBranch } from "./unpushed.ts";

const NUDGE_SPAN = "24h";

export async function report(
  ledger: Ledger,
  input: string,
  line: { kind: ReportKind; text: string; item: string | undefined },
  { here = false } = {},
): Promise<PostResult> {
  requireTextsFit({ "the text": line.text });
  const synced = await enterHereIfNeeded(await openRelay(ledger, input, { allowStale: true }), { here });
  const { relay } = synced;
  // An executor that cannot even claim must still be able to say why.
  const { actor, claim } =
    relay.claim === undefined
      ? { actor: presumedExecutor(synced), claim: undefined }
      : requireHolder(synced, "relay.report");
  const item = line.item === undefined ? undefined : findItemName(relay, line.item);
  return post(synced, {
    actor,
    type: "relay.report",
    payload: { ...line, assignment: relay.assignment.id, claim, item, by_command: false },
  });
}

export async function progress(
  ledger: Ledger,
  input: string,
  given: { text: string; branch: string | undefined },
): Promise<PostResult & { published: boolean }> {
  requireTextsFit({ "the text": given.text });
  const synced = await openRelay(withoutOldProgress(ledger), input, { allowStale: true, branch: given.branch });
  const { actor, claim } = requireHolder(synced, "relay.progress");
  const payload = { assignment: synced.relay.assignment.id, claim, text: given.text };
  const body = { actor, type: "relay.progress", payload } as const;
  // Publishing while the executor has unpushed commits would force a merge on it, just for one line.
  const posted =
    synced.stale || (await isAheadOfBranch(synced))
      ? { ...(await post(synced, body)), published: false }
      : await postAndPublish(synced, body, `Record progress on ${synced.id}`);
  if (posted.delivered && !posted.published)
    ledger.context.progress.say("The line is posted. The bean's file gets it later, at the latest with `ready`.");
  return posted;
}

export async function explainAttempt(ledger: Ledger, input: string, cause: string): Promise<PostResult> {
  requireTextsFit({ "--cause": cause });
  const synced = await openRelay(ledger, input, { allowStale: true });
  const { id, relay } = synced;
  const actor = await requireActor(synced, "relay.attempt");
  const payload = { assignment: relay.assignment.id, attempt: relay.attempts.length, cause };
  const posted = await post(synced, { actor, type: "relay.attempt", payload });
  // While there is a claim, only its holder changes the bean's file.
  if (posted.delivered && relay.claim === undefined)
    await publishPosted(synced, `Explain attempt ${payload.attempt} of ${id}`);
  return posted;
}

/** `due` is a duration or a time. */
export async function nudge(
  ledger: Ledger,
  input: string,
  due: string | undefined,
): Promise<PostResult & { sentence: string; due: string }> {
  const synced = await openRelay(ledger, input);
  const { id, relay, branch } = synced;
  const actor = await requireActor(synced, "relay.nudge");
  const earlier = interruptedEvent(ledger.context, counted(synced), "relay.nudge");
  if (earlier)
    return { ...(await send(synced, earlier)), sentence: earlier.payload.sentence, due: earlier.payload.due };
  const now = ledger.context.now();
  const expiry = silenceDeadline(synced, await readBlockers(synced));
  if (expiry === undefined || now <= expiry) {
    const reason = expiry ? `its executor has until ${formatTime(expiry)}` : "it is not the executor's turn";
    throw stop("NOT_SILENT", `${id} is not silent: ${reason}`, { hint: `\`baton status ${id}\` shows how it stands` });
  }
  const next = resolveTime(due ?? defaultNudgeSpan(relay), now) ?? now;
  if (next <= now) throw usageError(`--due ${due} has passed`, "give a later time, or a duration such as 24h");
  const reminder = {
    sentence: formatSentence({ id, branch, repo: relay.assignment.payload.repo }),
    due: formatTime(next),
  };
  const payload = { assignment: relay.assignment.id, ...reminder };
  return { ...(await post(synced, { actor, type: "relay.nudge", payload })), ...reminder };
}

/** A nudge must not give a holder longer than the contract does. */
function defaultNudgeSpan({ claim, contract }: Relay): string {
  const isShorter = (parseDuration(contract.quiet_after) ?? 0) < (parseDuration(NUDGE_SPAN) ?? 0);
  return claim !== undefined && isShorter ? contract.quiet_after : NUDGE_SPAN;
}

function findItemName({ id, contract }: Relay, word: string): string {
  const names = contract.items.map(itemName);
  const name = names.includes(word) ? word : names[Number(word) - 1];
  if (name !== undefined) return name;
  throw new BatonError("NO_SUCH_ITEM", `Done when of ${id} has no item "${oneLine(word)}"`, {
    hint: `its items are ${names.join(", ")}`,
  });
}
