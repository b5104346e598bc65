// Which needs no earlier `wait` of an actor in this working tree has returned.
import * as v from "valibot";
import { isWritable, statePath } from "#git";
import { type Ledger, openLedger } from "#ledger";
import type { LogLine } from "#relay/acts";
import { ANY } from "#relay/contract";
import { counted, type RelayEvent } from "#relay/rules";
import { currentActor, loadRelay } from "#relay/store";
import {
  batonCommand,
  encodeName,
  offline,
  readDisposableJson,
  renderCommand,
  renderStep,
  sha256,
  silent,
  writeJsonFile,
} from "#system";
import { loadActivity } from "../activity.ts";
import { findNeeds, type Need } from "../needs.ts";
import type { Activity } from "../view.ts";
import { notify } from "./notify.ts";

/** A need as `wait` prints it, and as the command of `--notify` reads it. */
export interface NeedNotice {
  id: string;
  kind: Need["kind"] | "posted";
  title: string;
  reason: string;
  next: string;
  commands: string[];
}

interface NeedOptions {
  actor: string;
  notify: string | undefined;
  fetches: boolean;
  /** Only the needs of this bean's relay, revisions and runs. */
  bean?: string;
}

const ReturnedSchema = v.object({ v: v.literal(1), needs: v.array(v.string()) });

/** A need is remembered only after its notification, so a kill repeats one and loses none. */
export async function takeNewNeeds(
  ledger: Ledger,
  options: NeedOptions,
): Promise<{ needs: NeedNotice[]; activity: Activity }> {
  const { repository, context } = ledger;
  const { actor, notify: command, bean, fetches } = options;
  const source = fetches ? ledger : await openLedger(silent(offline(context)));
  const all = await loadActivity(source, ["relays", "revisions", "runs"], bean === undefined ? undefined : [bean]);
  const activity = bean === undefined ? all : aboutBean(all, bean);
  const current = new Map<string, Need>();
  for (const need of findNeeds(activity, context.now()))
    if ([actor, ANY, undefined].includes(need.step.actor)) current.set(await keyOf(ledger, need, activity), need);
  const path = statePath(repository, "waited", `${encodeName(actor)}.json`);
  const returned = new Set(readDisposableJson(path, ReturnedSchema)?.needs);
  const notices = [...current].flatMap(([key, need]) => (returned.has(key) ? [] : noticeOf(need)));
  if (command !== undefined) for (const notice of notices) await notify(context, command, notice);
  // Only a complete reading shows which needs have ended.
  const kept = bean === undefined && !activity.stale ? [] : returned;
  if (notices.length > 0 && isWritable(repository))
    writeJsonFile(path, { v: 1, needs: [...new Set([...kept, ...current.keys()])] });
  return { needs: notices, activity };
}

/** For `wait ID --notify`, once lines have come. Where they need nothing new, the command is told the lines. */
export async function notifyOfLines(
  ledger: Ledger,
  { id, events }: { id: string; events: readonly LogLine[] },
  command: string,
): Promise<void> {
  const { relay } = await loadRelay(ledger, id);
  const options = { actor: await currentActor(ledger, relay), notify: command, bean: id, fetches: false };
  if ((await takeNewNeeds(ledger, options)).needs.length > 0) return;
  const notice: NeedNotice = {
    id,
    kind: "posted",
    title: relay?.assignment.payload.title ?? "",
    reason: events.map(({ line }) => line).join("\n"),
    next: "read it",
    commands: [renderCommand(batonCommand("log", id))],
  };
  await notify(ledger.context, command, notice);
}

function aboutBean(activity: Activity, id: string): Activity {
  const revisions = activity.revisions.filter(({ beans }) => beans.includes(id));
  return { ...activity, revisions, runs: activity.runs.filter(({ bean }) => bean === id) };
}

/** The reasons are left out, since they hold ages. What caused the need tells it from an earlier one with the same step. */
async function keyOf(ledger: Ledger, { kind, about, step }: Need, { relays, runs }: Activity): Promise<string> {
  const status = about.section === "relay" ? relays.find(({ id }) => id === about.id) : undefined;
  const run = about.section === "run" ? runs.find(({ id }) => id === about.id) : undefined;
  const cause = status && counted(await loadRelay(ledger, status.id)).findLast(raisesNeed)?.id;
  const since = kind === "overdue" ? status?.due : run && [run.stop ?? run.heard_at];
  const request = about.section === "review" ? step.commands : undefined;
  return sha256(JSON.stringify([kind, about, step.why, status?.failure, cause, since, request])).slice(0, 24);
}

function raisesNeed({ type, payload }: RelayEvent): boolean {
  if (type === "relay.report") return payload.kind === "blocked" || payload.kind === "refused";
  return !["relay.note", "relay.progress", "relay.push", "relay.attempt"].includes(type);
}

function noticeOf({ kind, about, title, reasons, step }: Need): NeedNotice {
  const { text, commands } = renderStep(step);
  return { id: about.id, kind, title, reason: reasons.join("\n"), next: text, commands };
}
