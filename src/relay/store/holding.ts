// A holding is what one working tree knows of an assignment: its claim and its copies of inputs. No other tree has it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { type GitLocation, isWritable, statePath } from "#git";
import { type Ledger, withLocalLock } from "#ledger";
import type { Relay } from "#relay/rules";
import { encodeName, readJsonFile, readJsonFiles, removePath, writeJsonFile } from "#system";

const HoldingSchema = v.object({
  v: v.literal(1),
  id: v.string(),
  assignment: v.string(),
  top: v.string(),
  /** The ids of the claims made here. Each is saved before its push, so only the ledger says which of them won. */
  claims: v.array(v.string()),
  /** The copies of git inputs. One is `measured` once it has been found clean and at its pin. */
  copies: v.array(v.object({ name: v.string(), path: v.string(), measured: v.boolean() })),
  /** The inputs that Baton cannot measure, and the executor has vouched for. */
  confirmed: v.array(v.string()),
  /** Set by `claim --here`: what the executor writes travels in a delivery. */
  here: v.optional(v.boolean()),
});

export type Holding = v.InferOutput<typeof HoldingSchema>;
export type InputCopy = Holding["copies"][number];

export function readHolding(location: GitLocation, relay: Relay): Holding {
  const saved = readJsonFile(pathOf(location, relay.id), HoldingSchema);
  if (saved?.assignment === relay.assignment.id && belongsHere(location, saved)) return saved;
  const { id, assignment } = relay;
  return { v: 1, id, assignment: assignment.id, top: location.top, claims: [], copies: [], confirmed: [] };
}

export function updateHolding(
  ledger: Ledger,
  relay: Relay,
  change: (holding: Holding) => Partial<Holding>,
): Promise<void> {
  const { repository } = ledger;
  return withLocalLock(ledger, () => {
    const holding = readHolding(repository, relay);
    writeJsonFile(pathOf(repository, relay.id), { ...holding, ...change(holding), top: repository.top });
  });
}

export function holdsClaim(location: GitLocation, relay: Relay): boolean {
  return relay.claim !== undefined && readHolding(location, relay).claims.includes(relay.claim.payload.claim);
}

/** The beans that this working tree has tried to claim. */
export function claimedIds(location: GitLocation): string[] {
  return allHoldings(location).flatMap((holding) => (holding.claims.length > 0 ? holding.id : []));
}

/** Whether this working tree may work `--here` on the bean that `input` means, with or without its prefix. */
export function mayWorkHere(location: GitLocation, input: string): boolean {
  return allHoldings(location).some(({ id, here }) => here && id.endsWith(input));
}

/** The ids of all the claims that were made in this working tree. */
export function claimTokensHere(location: GitLocation): Set<string> {
  return new Set(allHoldings(location).flatMap((holding) => (belongsHere(location, holding) ? holding.claims : [])));
}

function allHoldings(location: GitLocation): Holding[] {
  return readJsonFiles(statePath(location, "holdings"), HoldingSchema);
}

export function forgetHolding(location: GitLocation, id: string): void {
  if (isWritable(location)) removePath(pathOf(location, id), { force: true });
}

/** A checkout that was moved keeps its claim, but a copy of a checkout does not get it. */
function belongsHere(location: GitLocation, holding: Holding): boolean {
  return holding.top === location.top || !existsSync(join(holding.top, ".git"));
}

function pathOf(location: GitLocation, id: string): string {
  return statePath(location, "holdings", `${encodeName(id)}.json`);
}
