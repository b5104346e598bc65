import { openLedger } from "#ledger";
import { tellsOutcome } from "#relay/rules";
import { markReminded, remindedAt, reportedAt } from "#relay/store";
import { runState } from "#runs";
import { type Context, fillTemplate, oneLine, shellWord } from "#system";
import reminderText from "../../../templates/stop-reminder.md" with { type: "text" };
import { findClaimRun } from "../bean-run/start.ts";
import { hasChangedSince, loadHeldClaims } from "./held.ts";

/** What to tell an agent that is about to stop with unreported work. It is said once, until the work changes again. */
export async function stopReminder(context: Context): Promise<string | undefined> {
  const ledger = await openLedger(context);
  const reminders = [];
  for (const held of await loadHeldClaims(ledger)) {
    const times = [reportedAt, remindedAt].flatMap((read) => read(ledger.repository, held.turningPoint) ?? []);
    if (times.length > 0 && !(await hasChangedSince(held, Math.max(...times)))) continue;
    const log = await findClaimRun(ledger, held.relay);
    // A stopped run has told the coordinator why, and waits for a decision.
    if (log !== undefined && runState(log.run) === "stopped") continue;
    const values = {
      id: shellWord(oneLine(held.id)),
      hasReported: tellsOutcome(held.turningPoint),
      wasSentBack: held.turningPoint.type === "relay.changes",
    };
    reminders.push(fillTemplate({ name: "stop-reminder.md", text: reminderText }, values, ledger.repository.top));
    markReminded(ledger.repository, held.turningPoint);
  }
  return reminders.join("\n\n") || undefined;
}
