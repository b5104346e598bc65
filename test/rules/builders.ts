// Histories of events, made in memory and judged by `replay`. Only this file knows how the rules are called.
import { encodeDid } from "../../src/identity/did.ts";
import { publicKeyFromSeed } from "../../src/identity/ed25519.ts";
import { signMessage } from "../../src/identity/sshsig.ts";
import { canonicalJson, decodeEvent } from "../../src/ledger/event.ts";
import { newest } from "../../src/ledger/order.ts";
import { relayEvents } from "../../src/relay/rules/events.ts";
import { replay } from "../../src/relay/rules/replay.ts";
import { silenceDeadline } from "../../src/relay/rules/silence.ts";
import { judgeCheck } from "../../src/runs/check.ts";
import { reasonToStop, renewedBudget, stalledAttempts } from "../../src/runs/policy.ts";
import { currentStep, replayRun, runState } from "../../src/runs/state.ts";

export const HOUR = 3_600_000;
const START = Date.parse("2026-03-04T00:00:00Z");
const COMMIT = "c".repeat(40);

export const ACTORS = {
  coordinator: "actor:agent:cloud",
  executor: "actor:agent:laptop",
  verifier: "actor:agent:ci",
  owner: "actor:git-email:dana@example.com",
  stranger: "actor:agent:stranger",
};

export function atHour(hour) {
  return new Date(START + hour * HOUR).toISOString().replace(".000", "");
}

function seedOf(name) {
  return new Bun.CryptoHasher("sha256").update(name).digest();
}

function didOf(name) {
  return encodeDid(publicKeyFromSeed(seedOf(name)));
}

/** The event that follows `earlier`. `key` names whose key signs it, and `damaged` makes that signature one of other bytes. */
function nextEvent(earlier, { hour, key, damaged, ...fields }) {
  const parents = newest(earlier);
  const bytes = Buffer.from(canonicalJson({ v: 1, at: atHour(hour), parents, nonce: "0", ...fields }));
  const { value, problem } = decodeEvent(
    bytes,
    key ? [signMessage(damaged ? Buffer.from("other") : bytes, seedOf(key))] : [],
  );
  if (problem !== undefined) throw new Error(problem);
  return value;
}

const CONTRACT = {
  ...{ coordinator: ACTORS.coordinator, executor: ACTORS.executor, verifier: ACTORS.verifier, owner: ACTORS.owner },
  ...{ not_checkout: [], require_signed: [], trust_branch: "main", report_to: "ledger", fails_if: [] },
  ...{ due: atHour(24), quiet_after: "72h", push_to: ["work"], limits: ["Keep the API."] },
  ...{ check_on: "work", check_with: [], setup: "npm ci", timeout: "30m" },
  inputs: [{ name: "tool", source: "cmd:tool --version", expected: "1.0" }],
  items: [
    { name: "tests", command: "npm test" },
    { name: "lint", command: "npm run lint" },
  ],
};

/** A verdict's payload, in which the named items failed. */
export function failing(...names) {
  const results = CONTRACT.items.map(({ name }) => ({ name, status: names.includes(name) ? "failed" : "passed" }));
  return { passed: names.length === 0, results };
}

/** What a command would write in the state `relay`. */
function defaultPayload(type, relay) {
  const claim = relay?.claim?.payload.claim;
  const measured = { claim: claim ?? "none", commits: [], inputs: [], ...failing() };
  const request = relay?.exceptions.at(-1)?.request;
  const answer = { request: request?.id ?? "0".repeat(64), allow: request?.payload.allow ?? "retry" };
  const payloads = {
    claim: { claim: "token", inputs: [], title: "Fix paging", tip: COMMIT, committer: "laptop@example.com" },
    report: { claim, kind: "blocked", text: "No mirror" },
    progress: { claim: claim ?? "none", text: "Found it" },
    note: { text: "Go on", expect: [], checks: [] },
    ready: { ...measured, left_behind: [] },
    verify: { ...measured, from_executor_tree: false, altered: [] },
    changes: { claim: claim ?? "none", why: "Keep the test" },
    attempt: { attempt: 1, cause: "The locale differs" },
    release: { claim, why: "No time" },
    nudge: { sentence: "Do it.", due: atHour(1000) },
    request: { allow: "retry", why: "It is needed" },
    grant: answer,
    deny: answer,
    push: { claim: claim ?? "none", url: "", updates: [] },
  };
  return { assignment: relay?.assignment.id ?? "0".repeat(64), ...payloads[type] };
}

function assignmentPayload(terms, ownerKeys) {
  return {
    ...{ repo: "acme/demo", branch: "work", store: "beans", prefix: "demo-", path: "beans/demo-k3x9--fix.md" },
    ...{ title: "Fix paging", base: COMMIT, blob: COMMIT, sections: [], untracked: [], committer: "cloud@example.com" },
    contract: { ...CONTRACT, ...terms },
    owner_keys: ownerKeys,
  };
}

/** One bean's history, empty so far. `enrolled` names the actors whose keys the trust branch lists. */
export function emptyHistory({ enrolled = [] } = {}) {
  const stored = [];
  const signers = { allowedSigners: {}, revoked: {} };
  const trusts = new Map([["main", { signers, delegates: {} }]]);
  const replayed = () => replay("demo-k3x9", relayEvents(stored), trusts);
  let hour = 0;
  const history = {
    trusts,
    /**
     * Adds a `relay.TYPE` event, and gives the state after it, or the code of the reason why it does not count. The
     * payload of an `assign` is the terms that differ from the usual contract. An enrolled actor signs, unless `key` is null.
     */
    write(name, type, payload = {}, { key = ACTORS[name] in signers.allowedSigners && name, damaged } = {}) {
      const full =
        type === "assign"
          ? assignmentPayload(payload, signers.allowedSigners[ACTORS.owner] ?? [])
          : { ...defaultPayload(type, history.relay), ...payload };
      const fields = { type: `relay.${type}`, subject: "bean:demo-k3x9", actor: ACTORS[name], payload: full };
      stored.push(nextEvent(stored, { ...fields, hour, key, damaged }));
      if (relayEvents(stored).length < stored.length) throw new Error(`this ${type} does not fit its schema`);
      return history.outcomes().at(-1) ?? history.relay.state;
    },
    /** The same for each step, which is `[name, type, payload]` and must count. */
    play(...steps) {
      for (const step of steps) {
        const outcome = history.write(...step);
        if (outcome !== history.relay?.state)
          throw new Error(`${step[1]} by the ${step[0]} does not count: ${outcome}`);
      }
      return history;
    },
    /** For each event, the code of the reason why it does not count now. */
    outcomes: () => replayed().history.map(({ objection }) => objection?.code),
    get relay() {
      return replayed().relay;
    },
    get lastId() {
      return stored.at(-1).id;
    },
    /** Everything that this history has, for another's `receive`. */
    get events() {
      return [...stored];
    },
    /** Takes in another clone's events, as a fetch does. */
    receive(events) {
      stored.push(...events.filter(({ id }) => !stored.some((each) => each.id === id)));
    },
    /** The ids of the events that count. */
    counted: () => replayed().history.flatMap(({ event, objection }) => (objection ? [] : event.id)),
    /** The hour after which the executor is silent. */
    get silentAfter() {
      const deadline = silenceDeadline(replayed());
      return deadline && (deadline.getTime() - START) / HOUR;
    },
    setHour(later) {
      hour = later;
      return history;
    },
    enrol(name) {
      signers.allowedSigners[ACTORS[name]] = [didOf(name)];
    },
    revoke(name, keep = []) {
      signers.revoked[didOf(name)] = { actors: [ACTORS[name]], keep };
    },
  };
  for (const name of enrolled) history.enrol(name);
  return history;
}

export const CLAIM = ["executor", "claim"];
export const READY = ["executor", "ready"];
export const ASSIGN = ["coordinator", "assign"];

/** The steps of an attempt in which the named items fail. */
export function attempt(...names) {
  return [CLAIM, READY, ["verifier", "verify", failing(...names)]];
}

const STEPS_TO = {
  assigned: [],
  claimed: [CLAIM],
  "ready-to-close": [CLAIM, READY],
  returned: attempt("tests"),
  escalated: [...attempt("tests"), ASSIGN, ...attempt("tests")],
  closed: attempt(),
  cancelled: [["coordinator", "cancel"]],
};

export const STATES = Object.keys(STEPS_TO);

/** The shortest history that ends in `state`. */
export function historyIn(state, { terms, ...options } = {}) {
  return emptyHistory(options).play([...ASSIGN, terms], ...STEPS_TO[state]);
}

/** A run of two steps that has just started. */
export function startedRun({ patience = 3, budget = {} } = {}) {
  const events = [];
  let hour = 0;
  const current = () => replayRun("r-1", events);
  function write(type, payload, actor = ACTORS.executor) {
    events.push(nextEvent(events, { type: `run.${type}`, subject: "run:r-1", actor, hour, payload }));
    return events.at(-1).id;
  }
  const steps = ["s1", "s2"].map((id) => ({ id, title: id, check: "npm test" }));
  write("start", { plan: { title: "Tidy", budget, patience, steps }, base: COMMIT });
  function verdict(isFinished) {
    const reason = reasonToStop(current());
    if (reason !== undefined) return `stop: ${reason}`;
    if (isFinished) return "certified";
    return stalledAttempts(current()) >= patience ? "recover" : "continue";
  }
  const run = {
    /**
     * An attempt that fails one test for each letter of `names`, or with null, is killed. Gives what `run attempt` calls
     * the result, with the reason after a `stop`. `work` and `result` add to the payloads of its two events.
     */
    attempt(names, { tokens, hours = 0, work = {}, result = {} } = {}) {
      hour += hours;
      const step = steps[current().finished.length].id;
      const id = write("attempt", { step, approach: "Try", tokens, snapshot: COMMIT, lines: 1, ...work });
      const ending =
        names === "" ? { outcome: "passed", finished: { commit: COMMIT, paths: [] } } : { outcome: "failed" };
      const measured = { failing: [...(names ?? "")], formats: [], duration: 0, output: "", ...ending, ...result };
      if (names !== null) write("result", { attempt: id, ...measured });
      return verdict(names === "");
    },
    /** An attempt whose check gave this `CheckResult`. */
    check(result, explanation) {
      const stored = JSON.parse(JSON.stringify(judgeCheck(current(), result, explanation)));
      const id = write("attempt", { step: currentStep(current()).id, approach: "Try", snapshot: COMMIT, lines: 1 });
      const finished = stored.failing.length === 0 && { finished: { commit: COMMIT, paths: [] } };
      write("result", { attempt: id, ...stored, ...finished });
      return verdict(finished);
    },
    current,
    write,
    /** Stops the run, and gives its state once `name` has chosen an option, `hours` later. */
    decide(option, { name = "owner", hours = 0 } = {}) {
      const asked = write("stop", { reason: reasonToStop(current()) ?? "asked" });
      hour += hours;
      write("decision", { asked, option }, ACTORS[name]);
      return runState(current());
    },
    resume() {
      write("resume", { budget: renewedBudget(current()), restored: false });
      return runState(current());
    },
  };
  return run;
}
