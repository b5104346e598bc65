// The small labels that every section uses.
import type { ComponentChildren, JSX } from "preact";
import type { Authorship, SignatureStatus } from "../../model.ts";
import { Time } from "./time.tsx";

const TONES = {
  good: ["closed", "completed", "passed", "finished", "landed", "valid", "proven", "ready", "may land"],
  bad: [
    "exception",
    "escalated",
    "failed",
    "errored",
    "invalid",
    "wrong-result",
    "out-of-protocol",
    "critical",
    "weakened",
    "cannot land",
    "not delivered",
  ],
  warn: [
    "needs-decision",
    "stopped",
    "stopped run",
    "question",
    "overdue",
    "silent",
    "partial",
    "returned",
    "untrusted_key",
    "high",
    "unproven",
    "blocked",
  ],
  busy: ["claimed", "ready-to-close", "verified", "in-progress", "running", "current", "decided", "waits to land"],
};

const SIGNATURES: Record<SignatureStatus, string> = {
  valid: "✓ signed",
  untrusted_key: "key not enrolled",
  unsigned: "unsigned",
  invalid: "✗ bad signature",
};

/** The class that colours a state. */
export function toneOf(state: string): string {
  return Object.entries(TONES).find(([, words]) => words.includes(state))?.[0] ?? "";
}

export function Badge({ of, children }: { of: string; children?: ComponentChildren }): JSX.Element {
  return <span class={`badge ${toneOf(of)}`}>{children ?? of}</span>;
}

/** A section with nothing in it, and the command that would add something. */
export function Empty({ text, command }: { text: string; command: string }): JSX.Element {
  return (
    <p class="empty">
      {text} <code>{command}</code> does that.
    </p>
  );
}

export function Byline({ actor, at, signature, role }: Authorship & { role?: string | null }): JSX.Element {
  return (
    <span class="byline">
      <b>{actor}</b> {role && role !== actor && `(${role}) `}
      <Time at={at} /> <Badge of={signature}>{SIGNATURES[signature]}</Badge>
    </span>
  );
}
