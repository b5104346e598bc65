// The one line that each event puts on the channel.
import type { Proof } from "#checks";
import { shortId } from "#git";
import { shortActor } from "#identity";
import { shortEventId } from "#ledger";
import { ANY } from "#relay/contract";
import { oneLine } from "#system";
import type { CheckedCommit, Measurement, RelayEvent } from "./events.ts";
import type { JudgedEvent } from "./replay.ts";
import { failingNames } from "./state.ts";

export function lineOf(id: string, event: RelayEvent): string {
  return oneLine(`${id}: ${describeEvent(event)}`);
}

/** The line without the bean's id, for places that show the id already. */
export function lineText({ event, remark, objection, verification }: JudgedEvent): string {
  if (remark !== undefined) return remark.text;
  const text = oneLine(describeEvent(event));
  // Agents act on the line, so an invalid or unsigned grant must not read like a real one.
  if (event.type === "relay.grant" && objection) return `[not an exception] ${text}`;
  return ["relay.grant", "relay.deny"].includes(event.type) && verification !== "valid" ? `[unsigned] ${text}` : text;
}

/** Object ids cut to the length that people read. */
export function abbreviated(value: string): string {
  return value.replace(/\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b/g, shortId);
}

export function describeEvent({ id, type, payload }: RelayEvent): string {
  switch (type) {
    case "relay.assign": {
      const { executor, due, into } = payload.contract;
      return `assigned to ${executor === ANY ? "any executor" : shortActor(executor)} on ${payload.branch}${into ? ` for ${into}` : ""}, to be started by ${due}`;
    }
    case "relay.claim":
      return `started ${payload.title} at ${describeInputs(payload.inputs)}${payload.handoff ? " (taken over from a handoff)" : ""}`;
    case "relay.report":
      return `${payload.kind} ${payload.item === undefined ? "" : `[${payload.item}] `}${payload.text}`;
    case "relay.progress":
      return `progress ${payload.text}`;
    case "relay.note": {
      const expect = payload.expect.map(({ name, value }) => ` [expect ${name}=${value}]`);
      const checks = payload.checks.map(({ name, value }) => ` [check ${name}=${value}]`);
      const setup = payload.setup === undefined ? "" : ` [set-up ${payload.setup || "removed"}]`;
      const mayChange = (payload.may_change ?? []).map((glob) => ` [may change ${glob}]`);
      return `note ${payload.text}${[...expect, ...checks, setup, ...mayChange].join("")}`;
    }
    case "relay.ready":
      return `done ${payload.message ?? "the work"} at ${describeCheckedCommits(payload.commits)}${payload.unchecked ? ` (unchecked: ${payload.unchecked})` : ""}${describeProof(payload.proof, payload.explanation)}`;
    case "relay.verify": {
      const passed = payload.merge && !payload.on_target ? "verified" : "verified and closed";
      const outcome = payload.passed ? passed : `failed on ${failingNames(payload.results).join(", ")}`;
      return `${outcome} at ${describeCheckedCommits(payload.commits)}${payload.from_executor_tree ? " (from the executor's tree)" : ""}${describeProof(payload.proof, payload.accepted && `accepted: ${payload.accepted}`)}`;
    }
    case "relay.changes":
      return `changes requested: ${payload.why}`;
    case "relay.land":
      return `${payload.noticed ? "merged" : "landed"} and closed at ${shortId(payload.commit)}${payload.accepted ? `; accepted: ${payload.accepted}` : ""}`;
    case "relay.propose": {
      const passes = `its merge with the target at ${shortId(payload.target)} passes the checks`;
      if (payload.url) return `${passes}, and waits in ${payload.url}`;
      return payload.refused
        ? `${passes}, but the target refused the push, so it waits for a merge on the forge`
        : passes;
    }
    case "relay.attempt":
      return `attempt ${payload.attempt} failed because: ${payload.cause}`;
    case "relay.release":
      return `${payload.claim === undefined ? "declined" : "released"} ${payload.why}`;
    case "relay.cancel":
      return `cancelled ${payload.why ?? ""}`;
    case "relay.nudge":
      return `nudge ${payload.sentence} A line is due by ${payload.due}.`;
    case "relay.request":
      return `request ${shortEventId(id)} to allow ${payload.allow}: ${payload.why}`;
    case "relay.grant":
    case "relay.deny":
      return `${type === "relay.grant" ? "granted" : "denied"} ${payload.allow} (request ${shortEventId(payload.request)})${payload.why ? `: ${payload.why}` : ""}`;
    case "relay.push": {
      const updates = payload.updates.map(({ ref, to, forced }) =>
        to === null ? `${ref} deleted` : `${ref} ${shortId(to)}${forced ? " by force" : ""}`,
      );
      return `pushed ${updates.join(", ")}${payload.url && ` to ${payload.url}`}`;
    }
  }
}

function describeProof(proof: Proof | undefined, reason: string | undefined): string {
  return proof ? ` (${proof.verdict}${reason ? `; ${reason}` : ""})` : "";
}

function describeInputs(inputs: readonly Measurement[]): string {
  return inputs.map(({ name, have, expected }) => `${name} ${abbreviated(have ?? expected)}`).join(", ");
}

function describeCheckedCommits(checked: readonly CheckedCommit[]): string {
  return checked.map(({ name, ref, commit }, index) => `${index === 0 ? ref : name} ${shortId(commit)}`).join(", ");
}
