// Reading a run from the ledger, and adding to it.
import { join } from "node:path";
import * as v from "valibot";
import { withRepositoryLock } from "../git/repository.ts";
import { createEvent, madeBefore } from "../ledger/create.ts";
import type { StoredEvent } from "../ledger/event.ts";
import { append, type Ledger } from "../ledger/ledger.ts";
import { listSubjects, readSubject } from "../ledger/read.ts";
import { typedEvents } from "../ledger/stream.ts";
import { readSubjects, summariseSubjects } from "../ledger/summaries.ts";
import { fetchIfReachable } from "../ledger/sync/exchange.ts";
import { withLock } from "../system/disk/lock.ts";
import { BatonError, stop } from "../system/error.ts";
import { sha256 } from "../system/token.ts";
import { RUN_KIND, type RunEventBody, RunEventSchema } from "./events.ts";
import { apply, type Run, type RunState, replay, stateOf } from "./state.ts";
import { type RunSummary, runSummary } from "./view.ts";

export interface RunLog {
  ledger: Ledger;
  /** Kept current by `write`. */
  run: Run;
  entries: StoredEvent[];
}

export function subjectOf(id: string): string {
  return `${RUN_KIND}:${id}`;
}

/** A run is named by its id, with or without `r-`, or by its branch. */
function idOf(written: string): string {
  return `r-${written.trim().replace(/^(agent\/)?r-/, "")}`;
}

async function findLog(ledger: Ledger, id: string): Promise<RunLog | undefined> {
  const entries = await readSubject(ledger, subjectOf(id));
  const run = replay(id, typedEvents(ledger.context, entries, RunEventSchema));
  return run && { ledger, run, entries };
}

/** The remote is asked only for a run that is not here. */
export async function openLog(ledger: Ledger, written: string): Promise<RunLog> {
  const id = idOf(written);
  const log = (await findLog(ledger, id)) ?? ((await fetchIfReachable(ledger)) ? await findLog(ledger, id) : undefined);
  if (log !== undefined) return log;
  const known = await listSubjects(ledger, RUN_KIND);
  throw new BatonError("NOT_FOUND", `there is no run ${written}`, {
    hint: known.length > 0 ? "`baton run list` shows the runs" : "`baton run start --plan FILE` starts one",
  });
}

/** The same after asking the remote for its events and its two branches, where it answers. */
export async function currentLog(ledger: Ledger, written: string): Promise<RunLog> {
  const known = await openLog(ledger, written);
  const { id, branch, start } = known.run;
  return (await fetchIfReachable(ledger, [branch, start.payload.base_branch ?? []].flat()))
    ? openLog(ledger, id)
    : known;
}

/** One command at a time changes a run's tree. `work` gets the run as it is once the others have finished. */
export async function withRun<T>(ledger: Ledger, written: string, work: (log: RunLog) => Promise<T>): Promise<T> {
  const lock = join(ledger.repository.commonDirectory, "baton/runs", `${sha256(idOf(written)).slice(0, 16)}.lock`);
  return withLock(lock, async () => work(await openLog(ledger, written)));
}

/** The same after asking the remote, since someone may have stopped the run or answered it from another clone. */
export async function withCurrentRun<T>(
  ledger: Ledger,
  written: string,
  work: (log: RunLog) => Promise<T>,
): Promise<T> {
  await currentLog(ledger, written);
  return withRun(ledger, written, work);
}

export async function readRuns(ledger: Ledger): Promise<Run[]> {
  return [...(await readSubjects(ledger, RUN_KIND, undefined))]
    .flatMap(([id, entries]) => replay(id, typedEvents(ledger.context, entries, RunEventSchema)) ?? [])
    .sort((a, b) => a.start.at.localeCompare(b.start.at) || a.id.localeCompare(b.id));
}

/** In the same order. A long run has thousands of events, and these are not read again until it has more. */
export async function readRunSummaries(ledger: Ledger): Promise<RunSummary[]> {
  function digest(id: string, entries: StoredEvent[]): RunSummary | undefined {
    const run = replay(id, typedEvents(ledger.context, entries, RunEventSchema));
    return run && runSummary(run);
  }
  const summaries = await summariseSubjects(ledger, { kind: RUN_KIND, name: "runs", digest });
  return [...summaries.values()].sort((a, b) => a.started_at.localeCompare(b.started_at) || a.id.localeCompare(b.id));
}

/** Records one event, and returns its id. `verbatim` is the part of the payload that holds names, and is not redacted. */
export async function write(log: RunLog, actor: string, act: RunEventBody & { verbatim?: object }): Promise<string> {
  const { ledger, run, entries } = log;
  const earlier = madeBefore(ledger.context, entries, act.type);
  const entry = await createEvent(ledger.context, { ...act, subject: subjectOf(run.id), actor, seen: entries });
  if (earlier && act.type !== "run.attempt" && Bun.deepEquals(earlier.payload, entry.payload)) return earlier.id;
  await withRepositoryLock(ledger.repository, () => append(ledger, [entry]));
  entries.push(entry);
  apply(run, { ...entry, ...v.parse(RunEventSchema, entry) });
  return entry.id;
}

export function requireState(run: Run, allowed: readonly RunState[]): void {
  const state = stateOf(run);
  if (allowed.includes(state)) return;
  const { id, branch } = run;
  const [problem, hint] = (
    {
      running: ["is running, and has asked nothing", `\`baton run stop ${id}\` stops it`],
      stopped: [
        "is stopped, and waits for a decision",
        `\`baton run show ${id}\` has the question; someone else answers with \`baton run decide ${id} --option N\``,
      ],
      decided: ["is stopped, and its question has been answered", `\`baton run resume ${id}\` goes on`],
      "taken-over": [
        "was taken over",
        `its work is on ${branch}; \`baton run decide ${id} --option 1\` lets the run go on after all`,
      ],
      abandoned: ["was abandoned", `\`baton run decide ${id} --option 1\` lets it go on after all`],
      finished: ["has finished all its steps", `its work is on ${branch}; \`baton run show ${id}\` sums it up`],
    } as const
  )[state];
  throw stop("RUN_STATE", `${id} ${problem}`, {
    hint,
    facts: { run: id, state, ...(run.stop && { verdict: "stop" }) },
  });
}
