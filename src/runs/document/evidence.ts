// The failures themselves, as the check and the agent printed them.
import { type FailureMessage, readFailureMessages } from "#checks";
import { code, fenced, inline } from "#markdown";
import { findPatterns, isUncountedPass, type MeasuredAttempt, measuredAttempts } from "../findings.ts";
import { attemptsAt, currentStep, type Run } from "../state.ts";
import type { Shortener } from "./brevity.ts";
import { attemptRange } from "./why.ts";

const MAX_SHOWN = { last: 3, beside: 2, lines: 12 };

/** The last attempt's distinct failures, and those of the earlier attempt that a reader needs beside them. */
export function failureValues(run: Run, cut: Shortener): { values: object[]; tests: Set<string> } {
  const attempts = measuredAttempts(run);
  const last = attempts.at(-1);
  if (last === undefined) return { values: [], tests: new Set() };
  const other = otherSide(run, attempts, last);
  const ofLast = cut.some(messagesOf(last), other ? MAX_SHOWN.beside : MAX_SHOWN.last);
  const isNew = ({ test, text }: FailureMessage): boolean =>
    !ofLast.some((shown) => shown.test === test && (shown.text === text || !isSameSet(last, other)));
  const ofOther = other ? cut.some(messagesOf(other).filter(isNew), MAX_SHOWN.beside) : [];
  const describe = ({ number, result }: MeasuredAttempt, { test, others, text }: FailureMessage): object => {
    const failedIn = attempts.filter((each) => test !== undefined && each.result.failing.includes(test));
    return {
      number,
      test: test && code(cut.text(test, 30)),
      others,
      history: failedIn.length > 1 && attemptRange(failedIn.map((each) => each.number)),
      isObjection: isUncountedPass(result),
      isTimeout: result.outcome === "timeout",
      text: fenced(cut.quoted(text, MAX_SHOWN.lines)),
    };
  };
  return {
    values: [
      ...ofLast.map((each) => describe(last, each)),
      ...(other ? ofOther.map((each) => describe(other, each)) : []),
    ],
    tests: new Set([...ofLast, ...ofOther].flatMap(({ test }) => test ?? [])),
  };
}

/** What the agent printed before it last failed, unless it has worked since. */
export function agentFailureValues(run: Run, cut: Shortener): object | undefined {
  const failure = run.idleFailure ?? attemptsAt(run, currentStep(run)).at(-1)?.event.payload.agent_failure;
  return (
    failure && {
      how: inline(cut.supplied(failure.summary, 30)),
      isIdle: failure === run.idleFailure,
      text: failure.output && fenced(cut.quoted(failure.output, MAX_SHOWN.lines)),
    }
  );
}

/** A result from before messages were stored has only the end of the output to read them from. */
export function messagesOf({ result }: Pick<MeasuredAttempt, "result">): FailureMessage[] {
  if (!isUncountedPass(result)) return result.failures ?? (result.finished ? [] : readFailureMessages(result));
  // The first line only repeats the objection.
  const text = result.output.split("\n").slice(1).join("\n").trimEnd();
  return text ? [{ text }] : [];
}

function isSameSet(one: MeasuredAttempt, other: MeasuredAttempt | undefined): boolean {
  return Bun.deepEquals(one.result.failing, other?.result.failing);
}

function otherSide(run: Run, attempts: readonly MeasuredAttempt[], last: MeasuredAttempt): MeasuredAttempt | undefined {
  const findings = findPatterns(run);
  const alternation = findings.find((finding) => finding.kind === "alternating");
  if (alternation) return attempts.find(({ number }) => number === alternation.other);
  // After a build error or a pass that does not count, the reader still needs the tests that failed before it.
  if (last.result.outcome !== "failed") return attempts.findLast(({ result }) => result.outcome === "failed");
  const flaky = findings.flatMap((finding) => (finding.kind === "flaky" ? finding.tests : []));
  const unseen = flaky.filter((name) => !last.result.failing.includes(name));
  return attempts.findLast(({ result }) => unseen.some((name) => result.failing.includes(name)));
}
