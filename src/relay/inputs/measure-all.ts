// Measuring all of a relay's inputs in this working tree, and remembering the copies and confirmations given.

import { join } from "node:path";
import { worksOffline } from "#ledger";
import { BASE, FRESH, type Input, mergeByName, parseSource } from "#relay/contract";
import { abbreviated, type Measurement } from "#relay/rules";
import { type InputCopy, readHolding, type SyncedRelay, tellCoordinator, updateHolding } from "#relay/store";
import { BatonError, columns, encodeName, givenPath, oneLine, randomToken, shellWord, stop } from "#system";
import { gitInputs } from "./check-sources.ts";
import { cloneAtPin, contractPath } from "./copy.ts";
import { installHook } from "./hook/install.ts";
import { linkToClaim } from "./input-clone.ts";
import { matchesPin, measureBase, measureInput } from "./measure.ts";

export interface InputOptions {
  copies?: readonly { name: string; value: string }[];
  /** Names, or positions in the Inputs table, where the base is 1. */
  confirm?: readonly string[];
  /** Makes fresh clones of all the git inputs there. */
  clone?: string | undefined;
  /** The claim also checks the base, and clones the inputs that must be fresh. */
  atClaim?: boolean;
  /** Inputs that are measured elsewhere. */
  except?: readonly string[];
}

export async function measureInputs(synced: SyncedRelay, options: InputOptions = {}): Promise<Measurement[]> {
  const { ledger, relay } = synced;
  const holding = readHolding(ledger.repository, relay);
  const confirmed = [...new Set([...holding.confirmed, ...confirmedNames(synced, options.confirm ?? [])])];
  const copies = mergeByName(holding.copies, givenCopies(synced, options.copies ?? []), {
    name: (copy) => copy.name,
    merge: (earlier, later) => (earlier.path === later.path ? earlier : later),
  });
  const measurements = options.atClaim ? [await measureBase(synced, confirmed.includes(BASE))] : [];
  const used: InputCopy[] = [];
  for (const input of relay.contract.inputs.filter(({ name }) => !options.except?.includes(name))) {
    const isConfirmed = confirmed.includes(input.name);
    let copy = await chooseCopy(synced, input, { remembered: copies, options });
    let measurement = await measureInput(synced, input, { copy, confirmed: isConfirmed });
    if (options.atClaim && input.copy === FRESH && copy === undefined && matchesPin(measurement)) {
      const parent = join(ledger.context.settings.dataHome, "inputs", `${encodeName(relay.id)}-${randomToken(3)}`);
      copy = await freshCopy(synced, input, parent);
      measurement = await measureInput(synced, input, { copy, confirmed: isConfirmed });
    }
    measurements.push(measurement);
    const isAtPin = matchesPin(measurement) || (measurement.status === "unmeasured" && measurement.have !== null);
    if (copy !== undefined) used.push({ ...copy, measured: copy.measured || isAtPin });
  }
  const remembered = { copies: mergeByName(holding.copies, used, { name: (copy) => copy.name }), confirmed };
  if (!Bun.deepEquals({ ...holding, ...remembered }, holding)) await updateHolding(ledger, relay, () => remembered);
  return measurements;
}

/** Stops unless every input matches or is confirmed. `command` is the one that takes `--confirm`. */
export function requirePinsMatch(synced: SyncedRelay, inputs: readonly Measurement[], command: string): void {
  const postponed = postponedPins(synced, inputs);
  if (postponed.length > 0)
    synced.ledger.context.progress.warn(`not measured offline, and left for \`baton sync\`: ${postponed.join(", ")}`);
  const wrong = inputs.filter(
    ({ name, status }) => status === "mismatch" || (status === "unmeasured" && !postponed.includes(name)),
  );
  const [first] = wrong;
  const { id } = synced;
  if (first !== undefined) {
    const trouble = first.status === "mismatch" ? "does not match its pin" : "cannot be measured";
    const message =
      wrong.length === 1
        ? `input "${first.name}" ${trouble}`
        : `inputs ${wrong.map(({ name }) => `"${name}"`).join(", ")} do not match their pins`;
    const hint =
      first.where === first.copy
        ? `\`baton inputs ${id} --clone DIR\` makes clean copies at the pins, and --copy NAME=PATH names another`
        : `do not work from it: put it right if the change is yours, and otherwise ${tellCoordinator(synced.relay)}`;
    throw stop("PIN_MISMATCH", message, {
      details: measurementLines(wrong),
      hint,
      facts: { id, inputs, mismatched: wrong.some(({ status }) => status === "mismatch") },
    });
  }
  const unconfirmed = inputs.filter(({ status }) => status === "unconfirmed");
  if (unconfirmed.length === 0) return;
  const flags = unconfirmed.map(({ name }) => `--confirm ${shellWord(name)}`).join(" ");
  throw stop("UNCONFIRMED", "Baton cannot measure every input, and these are not confirmed", {
    details: measurementLines(unconfirmed),
    hint: `compare each with what you have, and if they agree, run \`baton ${command} ${id} ${flags}\``,
    facts: { id, inputs },
  });
}

/** The pins that could not be measured offline. `baton sync` measures them later. */
export function postponedPins({ ledger, relay }: SyncedRelay, inputs: readonly Measurement[]): string[] {
  const isRemote = (name: string): boolean =>
    relay.contract.inputs.some((input) => input.name === name && parseSource(input.source)?.kind !== "file");
  return inputs.flatMap(({ name, status, where, copy }) =>
    worksOffline(ledger) && status === "unmeasured" && where !== copy && isRemote(name) ? name : [],
  );
}

export function measurementLines(inputs: readonly Measurement[]): string[] {
  return columns(
    inputs.map(({ name, expected, have, status, where, copy, problem }) => {
      // A digest that a command prints may differ only past the digits that are shown.
      const looksEqual = have !== expected && abbreviated(have ?? "") === abbreviated(expected);
      const show = (value: string): string => (looksEqual ? oneLine(value) : abbreviated(oneLine(value)));
      const notes = [where, problem, copy === null && "no copy was checked"].filter(Boolean).join("; ");
      return [name, `expected ${show(expected)}`, `have ${show(have ?? "?")}`, status, `(${oneLine(notes)})`];
    }),
  );
}

async function chooseCopy(
  synced: SyncedRelay,
  input: Input,
  given: { remembered: readonly InputCopy[]; options: InputOptions },
): Promise<InputCopy | undefined> {
  const { clone, copies } = given.options;
  const remembered = given.remembered.find(({ name }) => name === input.name);
  if (clone !== undefined && !copies?.some(({ name }) => name === input.name))
    return freshCopy(synced, input, givenPath(synced.ledger.context, clone));
  if (remembered !== undefined || input.copy === undefined || input.copy === FRESH) return remembered;
  return { name: input.name, path: contractPath(synced.ledger, input.copy), measured: false };
}

async function freshCopy(
  { ledger, id }: SyncedRelay,
  { name, source, expected }: Input,
  parent: string,
): Promise<InputCopy | undefined> {
  const address = parseSource(source);
  if (address?.kind !== "git") return undefined;
  const { path } = await cloneAtPin(ledger, { name, address, expected }, parent);
  const clone = { context: ledger.context, top: path };
  await linkToClaim(clone, { top: ledger.repository.top, id });
  await installHook(clone);
  ledger.context.progress.say(`Cloned the input ${name} to ${path}`);
  return { name, path, measured: false };
}

function givenCopies(synced: SyncedRelay, pairs: readonly { name: string; value: string }[]): InputCopy[] {
  const names = gitInputs(synced.relay.contract).map(({ name }) => name);
  return pairs.map(({ name, value }) => {
    if (names.includes(name)) return { name, path: givenPath(synced.ledger.context, value), measured: false };
    throw new BatonError("NO_SUCH_INPUT", `${synced.id} has no git input "${name}"`, {
      hint: names.length > 0 ? `its git inputs are ${names.join(", ")}` : "leave out --copy",
    });
  });
}

function confirmedNames({ id, relay }: SyncedRelay, given: readonly string[]): string[] {
  const rows = [{ name: BASE, source: "" }, ...relay.contract.inputs];
  return given.map((word) => {
    const row = rows.find(({ name }) => name === word) ?? rows[Number(word) - 1];
    if (row !== undefined && parseSource(row.source) === undefined) return row.name;
    const message =
      row === undefined
        ? `${id} has no input "${word}"`
        : `the input "${row.name}" is measured, so it cannot be confirmed`;
    throw new BatonError("NO_SUCH_INPUT", message, { hint: `\`baton inputs ${id}\` lists those that need confirming` });
  });
}
