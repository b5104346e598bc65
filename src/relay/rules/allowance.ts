// What an exception allows, and which ones a relay has.

import { fullRef } from "#git";
import { type Address, parseAddress } from "#relay/contract";
import type { Exception, Relay } from "./state.ts";

export type Allowance = ({ kind: "force" | "push" } & Address) | { kind: "retry" | "cancel" | "free-text" };

export function parseAllowance(text: string): Allowance {
  if (text === "retry" || text === "cancel") return { kind: text };
  const [, kind, address = ""] = /^(force|push):(.*)$/s.exec(text) ?? [];
  return kind === "force" || kind === "push" ? { kind, ...parseAddress(address, "ref") } : { kind: "free-text" };
}

/** `retry` and `cancel` lift no limit, so an owner with no key can grant them too. */
export function liftsLimit(allow: string): boolean {
  return allow !== "retry" && allow !== "cancel";
}

export function granted({ exceptions }: Pick<Relay, "exceptions">): Exception[] {
  return exceptions.filter(({ answer }) => answer?.type === "relay.grant");
}

export function unanswered({ exceptions }: Pick<Relay, "exceptions">): Exception[] {
  return exceptions.filter(({ answer }) => answer === undefined);
}

/** The kinds of exception that the owner has signed for exactly this ref. */
export function grantsFor(
  relay: Pick<Relay, "exceptions">,
  { urls, ref }: { urls: readonly string[]; ref: string },
): string[] {
  return granted(relay).flatMap(({ request, signed }) => {
    const allowance = parseAllowance(request.payload.allow);
    return signed && "ref" in allowance && urls.includes(allowance.url) && fullRef(allowance.ref) === ref
      ? allowance.kind
      : [];
  });
}
