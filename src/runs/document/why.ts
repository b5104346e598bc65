// The first paragraph of a stopped run's page: who stopped it, why, and what its attempts show.
import { shortActor } from "#identity";
import { inline } from "#markdown";
import { formatSpan } from "#system";
import { isCommandMissing, isCountedOnly } from "../failures.ts";
import { findPatterns, isUncountedPass, measuredAttempts, type RunFinding } from "../findings.ts";
import { isProgressUnknown } from "../policy.ts";
import { type Run, type RunStop, runActors } from "../state.ts";
import { formatCount, type Shortener } from "./brevity.ts";

const MAX_COUNTS = 6;

export function whyValues(run: Run, stop: RunStop, cut: Shortener): object {
  const isAsked = stop.reason === "asked";
  const isAgent = runActors(run).includes(stop.actor);
  const attempts = measuredAttempts(run);
  return {
    ...(stop.reason === "unmoving" && { [stallKind(run)]: true }),
    spent: !isAsked && stop.reason !== "unmoving" && stop.reason,
    byAgent: isAsked && isAgent,
    byOther: isAsked && !isAgent,
    actor: inline(shortActor(stop.actor)),
    asks: stop.question !== undefined,
    noReason: isAsked && !stop.question && !stop.why,
    findings: findPatterns(run).map((finding) => ({ [finding.kind]: findingValues(run, finding, cut) })),
    isUnmeasured: attempts.length === 0,
  };
}

/** Why patience ran out. Failures are said to stay only where they were counted. */
function stallKind(run: Run): "noBetter" | "notCounted" | "progressUnknown" {
  const last = measuredAttempts(run).at(-1)?.result;
  if (last && isUncountedPass(last)) return "notCounted";
  return last?.outcome === "failed" && !isProgressUnknown(run) ? "noBetter" : "progressUnknown";
}

/** As "attempt 3", "attempts 1–4" or "attempts 1, 3 and 5". */
export function attemptRange(numbers: readonly number[]): string {
  const [first = 0, last = 0] = [numbers[0], numbers.at(-1)];
  if (numbers.length === 1) return `attempt ${first}`;
  if (last - first === numbers.length - 1) return `attempts ${first}–${last}`;
  const earlier = numbers.slice(-MAX_COUNTS, -1).join(", ");
  return `attempts ${numbers.length > MAX_COUNTS ? "… " : ""}${earlier} and ${last}`;
}

function findingValues(run: Run, finding: RunFinding, cut: Shortener): object {
  const range = finding.attempts.length > 0 && attemptRange(finding.attempts);
  const last = measuredAttempts(run).at(-1)?.result;
  switch (finding.kind) {
    case "agent_failed": {
      const failure = run.idleFailure ?? run.attempts.at(-1)?.event.payload.agent_failure;
      return { range, isIdle: run.idleFailure !== undefined, how: inline(cut.supplied(failure?.summary ?? "", 30)) };
    }
    case "flaky":
    case "intermittent":
      return { range, tests: cut.names(finding.tests, { items: 3, words: 30 }) };
    case "improving":
    case "worsening": {
      const counts = finding.counts.map(formatCount);
      const shown = counts.length > MAX_COUNTS ? [counts[0], "…", ...counts.slice(2 - MAX_COUNTS)] : counts;
      return { range, counts: shown.join(" → ") };
    }
    case "repeated":
      return { range, hasSameMessages: finding.hasSameMessages, isCounted: last && isCountedOnly(last) };
    case "unchanged":
      return { range: attemptRange(finding.attempts.slice(1)), first: finding.attempts[0] };
    case "not_counted":
      return {
        range,
        objection: last?.refused && inline(cut.text(last.cause ?? "", 40)),
        isMismatch: !last?.refused && last?.mismatch !== undefined,
        isLost: !last?.refused && !last?.mismatch,
      };
    case "unmeasured": {
      return {
        range,
        [last && isCommandMissing(last) ? "missing" : (last?.outcome ?? "unknown")]: true,
        limit: formatSpan(last?.duration ?? 0),
      };
    }
    default:
      return { range };
  }
}
