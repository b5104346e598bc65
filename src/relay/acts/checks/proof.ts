// Proving a relay's work: the runs on the base and on the swapped trees, each in a clone of its own.

import {
  hasTests,
  isManifest,
  listTestFiles,
  type Proof,
  type ProofResult,
  prove,
  type TestRun,
  unproven,
  type Variant,
  type VariantResult,
  variantCache,
} from "#checks";
import { filePatches } from "#git";
import { IN_PLACE } from "#relay/contract";
import type { CheckedCommit } from "#relay/rules";
import type { SyncedRelay } from "#relay/store";
import { redactPatch, stripControls, truncate } from "#system";
import { changeRules, type LocatedChange } from "./base.ts";
import { checksOf } from "./commands.ts";
import { runVariant } from "./variant.ts";

export interface ProveWorkOptions {
  change: LocatedChange | undefined;
  /** Undefined where the checks ran in place. */
  after: TestRun[] | undefined;
  companions: readonly CheckedCommit[];
}

const MAX_DIFF_LINES = 120;

export async function proveWork(synced: SyncedRelay, options: ProveWorkOptions): Promise<ProofResult> {
  const { change, after, companions } = options;
  if (change === undefined) return unproven("the work shares no history with its base");
  const { ledger, relay } = synced;
  const { setup, results, timeout, check_on } = relay.contract;
  const checks = checksOf(relay.contract);
  const { testFiles, digest } = await listTestFiles(change.place, change.base, changeRules(relay));
  const cache = variantCache(ledger.repository, { digest, setup, checks, results, timeout, companions });
  async function measure(variant: Variant): Promise<VariantResult> {
    const known = cache.read(variant);
    ledger.context.progress.say(`Proof: ${known ? "reusing this clone's run of" : "running"} ${variant.label}`);
    if (known) return { runs: known };
    const overlayFrom = check_on === IN_PLACE && variant.files.length > 0 ? change?.work : undefined;
    const given = { companions, checks, overlayFrom };
    let result = await runVariant(synced, variant, given);
    // The swapped tests are blamed for a set-up that fails, so a passing fault must not be taken for that.
    if ("setupFailure" in result && variant.files.length > 0) result = await runVariant(synced, variant, given);
    if ("runs" in result) cache.write(variant, result.runs);
    return result;
  }
  return prove({ change, checks, testFiles, after, measure });
}

/** The patches of the tests and manifests that the work changed. Those that name a test come first. */
export async function testDiff(change: LocatedChange, { broken, lost }: Proof): Promise<string[]> {
  const paths = new Set(change.files.flatMap((file) => (hasTests(file) || isManifest(file.path) ? file.path : [])));
  const names = [...broken, ...lost].map((name) => name.split(/ > |::/).at(-1) ?? name);
  const rank = ({ status, patch }: { status: string; patch: string }): number =>
    Number(status === "added") * 2 + Number(!names.some((name) => patch.includes(name)));
  const all = paths.size > 0 ? await filePatches(change.place, { from: change.base, to: change.work }) : [];
  const patches = all.filter(({ path, oldPath }) => paths.has(path) || paths.has(oldPath));
  const lines = patches.sort((a, b) => rank(a) - rank(b)).flatMap((file) => redactPatch(file).text.split("\n"));
  const shown = stripControls(lines.slice(0, MAX_DIFF_LINES).join("\n")).split("\n");
  const rest = `… \`git diff ${change.base.slice(0, 12)} ${change.work.slice(0, 12)}\` shows the rest`;
  return lines.length === 0
    ? []
    : [...shown.map((line) => truncate(line, 200)), ...(lines.length > MAX_DIFF_LINES ? [rest] : [])];
}
