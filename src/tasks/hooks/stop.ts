import { openLedger } from "#ledger";
import { tellsOutcome } from "#relay/rules";
import { savedFingerprint, saveFingerprint, workFingerprint, worksHere } from "#relay/store";
import { runState } from "#runs";
import { type Context, fillTemplate, oneLine, shellWord } from "#system";
import reminderText from "../../../templates/stop-reminder.md" with { type: "text" };
import { findClaimRun } from "../bean-run/start.ts";
import { type HeldClaim, loadHeldClaims } from "./held.ts";

/** What to tell an agent that is about to stop with unreported work. It is said once, until the work changes again. */
export async function stopReminder(context: Context): Promise<string | undefined> {
  const ledger = await openLedger(context);
  const reminders = [];
  for (const held of await loadHeldClaims(ledger)) {
    const fingerprint = await workFingerprint(ledger.repository, held.relay);
    if (!needsReminder(held, fingerprint)) continue;
    const log = await findClaimRun(ledger, held.relay);
    // A stopped run has told the coordinator why, and waits for a decision.
    if (log !== undefined && runState(log.run) === "stopped") continue;
    const values = {
      id: shellWord(oneLine(held.id)),
      hasReported: tellsOutcome(held.turningPoint),
      here: worksHere(held),
      wasSentBack: held.turningPoint.type === "relay.changes",
    };
    reminders.push(fillTemplate({ name: "stop-reminder.md", text: reminderText }, values, ledger.repository.top));
    saveFingerprint(ledger.repository, { kind: "reminded", event: held.turningPoint }, fingerprint);
  }
  return reminders.join("\n\n") || undefined;
}

function needsReminder({ ledger, turningPoint: event, ownsFiles }: HeldClaim, fingerprint: string): boolean {
  const known = (["reported", "reminded"] as const).flatMap(
    (kind) => savedFingerprint(ledger.repository, { kind, event }) ?? [],
  );
  // An outcome that an earlier version told has no fingerprint, and is taken to be up to date.
  return known.length === 0 ? !tellsOutcome(event) : ownsFiles && !known.includes(fingerprint);
}
