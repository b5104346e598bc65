// Checking that offline work is still valid, now that the remote can be asked.
import { describeCommits, fullRef, localBranchFor, treeLabel } from "#git";
import { shortActor } from "#identity";
import { ancestorsOf } from "#ledger";
import { commitsNamedBy, logLine } from "#relay/acts";
import { type Input, parseSource } from "#relay/contract";
import { measureInput, measureInputs, requirePinsMatch } from "#relay/inputs";
import {
  counted,
  EVENT_TYPES,
  isExecutorEvent,
  type Measurement,
  objectionError,
  type RelayEvent,
  replay,
  replayOn,
} from "#relay/rules";
import { isCurrentNote, markRead, type SyncedRelay, unreadNotes } from "#relay/store";
import { stop } from "#system";

/** Stops unless each of `waiting` would count after all that has happened meanwhile. */
export function requireStillValid(synced: SyncedRelay, waiting: readonly RelayEvent[]): void {
  const { id, relay, events } = synced;
  const claim = waiting.find(({ type }) => type === "relay.claim");
  const ancestors = claim && ancestorsOf(claim, [...events, ...waiting]);
  // Any claim that this one did not see wins, even if it has ended since.
  const rival =
    ancestors && counted(synced).findLast((event) => event.type === "relay.claim" && !ancestors.has(event.id));
  if (rival) {
    const message = `${shortActor(rival.actor)} claimed ${id} in another checkout at ${rival.at}, so the claim that was made offline has lost`;
    throw objectionError({ code: "ALREADY_CLAIMED", message, hint: `\`baton log ${id}\` shows how it stands` }, relay);
  }
  for (const { event, objection, verification } of replayOn(synced, waiting).history) {
    if (objection && (EVENT_TYPES[event.type].offline === "provisional" || verification === "invalid"))
      throw objectionError(objection, relay);
    if (!isExecutorEvent(event) && !["relay.request", "relay.note"].includes(event.type))
      throw stop("NOT_YOUR_ROLE", `a ${event.type} event cannot be made offline`, {
        hint: "whoever wrote it has to do that where the remote answers",
      });
  }
}

/**
 * Stops if the executor has not seen a note, and shows it. For a bundle, a note counts as read if it is an
 * ancestor of the `ready` event. `tree` is the label of the journal's working tree. `wasTold` excuses a note, but
 * no amendment, since the checks ran without that.
 */
export function requireNotesRead(
  synced: SyncedRelay,
  waiting: readonly RelayEvent[],
  { tree, wasTold }: { tree: string | undefined; wasTold?: boolean },
): void {
  const { id, relay, events, history, trusts } = synced;
  const inOwnTree = tree === treeLabel(synced.ledger.repository);
  const ready = waiting.find(({ type }) => type === "relay.ready");
  const actor = waiting[0]?.actor ?? "";
  if (waiting.at(-1)?.type === "relay.release" || !(inOwnTree || ready)) return;
  const ancestors = ready && ancestorsOf(ready, [...events, ...waiting]);
  const seenEvents = events.filter((event) => ancestors?.has(event.id));
  const relayAtEvidence = ancestors && replay(id, seenEvents, trusts).relay;
  const isAmended = ancestors !== undefined && !Bun.deepEquals(relayAtEvidence?.contract, relay.contract);
  const missed = history.filter(
    (line) => isCurrentNote(synced, line) && !ancestors?.has(line.event.id) && (inOwnTree || !line.remark),
  );
  const unread = inOwnTree ? unreadNotes(synced, actor) : missed;
  if (!isAmended && (wasTold || unread.length === 0)) return;
  if (inOwnTree) markRead(synced, actor, unread);
  const notes = (isAmended ? missed : unread).map((note) => logLine(id, note));
  function nextStep(): string {
    if (ready?.type === "relay.ready" && ready.payload.content)
      return `${shortActor(actor)} reads \`baton log ${id}\`, and runs \`baton ready ${id}\` again. A sandbox with no remote sees that only if it is started again from ${synced.branch}`;
    if (!inOwnTree && tree !== undefined)
      return `its working tree is gone: run \`baton claim ${id}\`, merge the branch that has the work, and act on the note`;
    if (!inOwnTree)
      return `send ${shortActor(actor)} a new bundle, so that it can read that and run \`baton ready ${id}\` again`;
    if (isAmended)
      return `\`baton sync\` again delivers the claim alone; then push your work, and run \`baton ready ${id}\` again`;
    return `${ready ? `if that needs more work, commit it and run \`baton ready ${id} --offline\` again` : "act on that"}; then run \`baton sync\` again`;
  }
  const details = notes.map((note) => `${note.line} (from ${shortActor(note.actor)})`);
  const parts = { details, hint: nextStep(), facts: { notes } };
  if (isAmended) throw stop("AMENDED", `the contract of ${id} was amended after its checks ran`, parts);
  throw stop("UNREAD_NOTE", `${id} has a note that ${shortActor(actor)} had not read`, parts);
}

/** Stops if commits were made after the evidence and a note came between. They probably answer that note. */
export async function requireCurrentEvidence(synced: SyncedRelay, waiting: readonly RelayEvent[]): Promise<void> {
  const { ledger, id, branch, tip, events, history } = synced;
  const ready = waiting.find((event) => event.type === "relay.ready");
  if (ready === undefined) return;
  const ancestors = ancestorsOf(ready, [...events, ...waiting]);
  if (!history.some(({ event, objection }) => event.type === "relay.note" && !objection && !ancestors.has(event.id)))
    return;
  const checked = [...commitsNamedBy([ready]), ...(tip ? [tip] : [])];
  const later = await describeCommits(ledger.repository, [
    fullRef(await localBranchFor(ledger.repository, branch)),
    "--not",
    ...checked,
  ]);
  if (later.length === 0) return;
  throw stop(
    "STALE_EVIDENCE",
    `${branch} has commits that were made after the checks of ${id} ran, and a note came between`,
    {
      details: later.slice(0, 20),
      hint: `\`baton ready ${id} --offline\` checks them too; then run \`baton sync\` again`,
    },
  );
}

/** Measures the git pins again, and those that were skipped offline. No `cmd:` pin is run for a bundle's work. */
export async function requirePinsHold(
  synced: SyncedRelay,
  waiting: readonly RelayEvent[],
  inOwnTree: boolean,
): Promise<Measurement[]> {
  const measured = waiting
    .flatMap(({ type, payload }) => (type === "relay.claim" || type === "relay.ready" ? [payload.inputs] : []))
    .at(-1);
  if (measured === undefined || waiting.at(-1)?.type === "relay.release") return [];
  const { inputs } = synced.relay.contract;
  const due = inputs.filter(({ name, source, expected }) => {
    const earlier = measured.find((each) => each.name === name);
    return (
      parseSource(source)?.kind === "git" ||
      earlier?.status === "unmeasured" ||
      (earlier !== undefined && earlier.expected !== expected)
    );
  });
  const pins = inOwnTree
    ? await measureInputs(synced, { except: inputs.flatMap((input) => (due.includes(input) ? [] : input.name)) })
    : await Promise.all(due.map((input) => measureFromAnotherMachine(synced, input)));
  requirePinsMatch(synced, pins, "inputs");
  return pins;
}

async function measureFromAnotherMachine(synced: SyncedRelay, input: Input): Promise<Measurement> {
  const { name, expected, source } = input;
  if (parseSource(source)?.kind === "git") return measureInput(synced, input);
  const problem = "only the executor's machine can measure it";
  return { name, expected, have: null, status: "unmeasured", where: source, problem };
}
