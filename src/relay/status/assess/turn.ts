import type { AuditFinding } from "#relay/audit";
import type { Role } from "#relay/contract";
import { granted, type Relay } from "#relay/rules";
import type { BlockerStates } from "#relay/store";
import { batonCommand, type CommandWord, type StepCommand } from "#system";
import type { LandingProspect } from "../landing.ts";

export type Failure = "silent" | "stopped" | "wrong-result" | "out-of-protocol" | "partial";

export interface Turn {
  role: Role;
  why: string;
  /** Each is shown only to a viewer who has the role `runAs`, which by default is the turn's, or `alsoFor`. */
  commands: (StepCommand & { runAs?: Role; alsoFor?: Role })[];
  /** Whether the step is to deliver offline work, which anybody in this clone may do. */
  isDelivery?: true;
}

/** A line of text, or one with an age in it. The age is filled in when it is shown, so that the rest can be cached. */
export type StatusReason = string | { before: string; since: string; after: string };

export interface RelayAssessment {
  failure: Failure | null;
  reasons: StatusReason[];
  /** Undefined once the relay has ended. */
  turn: Turn | undefined;
}

export interface AssessOptions {
  findings: readonly AuditFinding[];
  /** Whether no branch has the bean. */
  isLost: boolean;
  /** Whether the executor's deadline for its next line has passed. */
  isOverdue: boolean;
  blockers: BlockerStates;
  /** Whether the target has the work, though not as it was verified. */
  isMerged: boolean;
  /** Undefined unless it waits to land. */
  landing: LandingProspect | undefined;
}

export type OpenAssessment = RelayAssessment & { turn: Turn };

/** The coordinator's commands that the owner may run as herself. */
const OWNER_TOO: readonly CommandWord[] = ["assign", "cancel", "note"];

/** A turn whose commands are all Baton's, and must be run in that role. */
export function turnFor(role: Role, why: string, ...commands: CommandWord[][]): Turn {
  return {
    role,
    why,
    commands: commands.map((words) => ({
      ...batonCommand(...words),
      runAs: role,
      ...(role === "coordinator" && OWNER_TOO.includes(words[0] ?? "") && { alsoFor: "owner" }),
    })),
  };
}

export function withCoordinator(commands: Turn["commands"]): Turn["commands"] {
  return commands.map((command) => ({ ...command, alsoFor: "coordinator" }));
}

export function isGranted(relay: Relay, allow: string): boolean {
  return granted(relay).some(({ request }) => request.payload.allow === allow);
}
