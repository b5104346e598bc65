// The parts of the view, with only what a test cares about.
import { relayStatusFor } from "../../src/relay/status/status.ts";
import { joinTasks, NO_ACTIVITY } from "../../src/tasks/view.ts";

export const NOW = new Date("2026-03-01T12:00:00Z");
export const [CLOUD, LAPTOP, CHECKER] = ["cloud", "laptop", "checker"].map((name) => `actor:agent:${name}`);

export function bean(id, fields = {}) {
  const empty = { type: "task", priority: "normal", order: "", parent: "", tags: [], blocking: [], blocked_by: [] };
  return { id, path: `${id}.md`, document: { fields: { title: id, status: "todo", ...empty, ...fields } } };
}

/** A relay as `viewer` sees it. By default it is assigned to anybody, and waits for its claim. */
export function relay(id, { turn, failure = null, viewer = CLOUD, claims = [], ...summary } = {}) {
  const assessment = { failure, reasons: [], turn: turn ?? { role: "executor", why: "claim it", commands: [] } };
  const actors = { coordinator: CLOUD, owner: CLOUD, verifier: CHECKER, executor: LAPTOP };
  return relayStatusFor(
    { actor: viewer, claims: new Set(claims), now: NOW.getTime() },
    { id, title: id, state: "assigned", executor: "any", exceptions: [], blockers: [], actors, assessment, ...summary },
  );
}

export function handoff(bean, ...pickups) {
  return { bean, message: {}, pickups: pickups.map((how) => ({ payload: { how } })) };
}

export function revision(id, { state = "current", beans = [], modes = [] } = {}) {
  const openRequests = modes.map((mode) => ({ id: "f".repeat(64), actor: LAPTOP, title: "May it?", mode }));
  return { id, beans, state, summary: id, verdict: "unassessed", openRequests, unsettledRequests: [] };
}

export function run(id, state, rest = {}) {
  return { id, title: id, state, actor: LAPTOP, bean: null, heard_at: NOW.toISOString(), stop: null, ...rest };
}

export function view({ beans = [], ...activity }) {
  return joinTasks({ beans, unreadable: [] }, { ...NO_ACTIVITY, ...activity });
}
