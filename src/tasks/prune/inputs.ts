// The clones that `claim` made of `--fresh` inputs, in the data folder. Those in a folder that the user named stay.
import { dirname, join } from "node:path";
import {
  changedPaths,
  describeCommits,
  findRepository,
  type GitLocation,
  gitSetting,
  locateGit,
  type Repository,
  workingTrees,
  workOutsideSnapshot,
} from "#git";
import { type Ledger, readSubject } from "#ledger";
import { parseCommits } from "#relay/contract";
import { gitInputs } from "#relay/inputs";
import { isOpen, RELAY_STREAM, type Relay, relayEvents } from "#relay/rules";
import { readHolding } from "#relay/store";
import {
  ignoreOwnError,
  keepOwnError,
  namesIn,
  realPath,
  removeEmptyFolder,
  removeFolder,
  unlessSystemError,
  vacateFolder,
} from "#system";
import type { PruneCandidate } from "./item.ts";
import type { Survey } from "./survey.ts";

export async function findInputs({ ledger, relays }: Survey): Promise<PruneCandidate[]> {
  const { repository, context } = ledger;
  const root = realPath(join(context.settings.dataHome, "inputs"));
  const paths = namesIn(root).flatMap((claim) => namesIn(join(root, claim)).map((name) => join(root, claim, name)));
  if (paths.length === 0) return [];
  const open = relays.flatMap(({ relay }) => (isOpen(relay) ? relay : []));
  const inUse = (await workingTrees(repository))
    .flatMap((tree) => open.flatMap((relay) => readHolding(tree, relay).copies))
    .map(({ path }) => realPath(path));
  const candidates: PruneCandidate[] = [];
  for (const path of paths.filter((each) => locateGit(each)?.top === each && !inUse.includes(each))) {
    const clone = await findRepository({ ...context, directory: path }).catch(ignoreOwnError);
    const relay = clone && relays.find((each) => each.relay.id === gitSetting(clone, "baton.bean"))?.relay;
    if (!clone || !relay || isOpen(relay) || belongsElsewhere(clone, repository)) continue;
    const obstacle = await findOwnWork(clone, await publishedCommits(ledger, relay)).catch(
      (error: unknown) => keepOwnError(error).message,
    );
    const why = obstacle ?? `${relay.id} is ${relay.state}`;
    candidates.push({ kind: "input", name: path, where: ["here"], why, isKept: obstacle !== undefined });
  }
  return candidates;
}

export async function removeInput({ name }: PruneCandidate): Promise<void> {
  await vacateFolder(name);
  removeFolder(name);
  unlessSystemError(() => removeEmptyFolder(dirname(name)), "ENOTEMPTY", "ENOENT");
}

/** The data folder serves every clone on this machine. An input whose own clone is gone is left to any other. */
function belongsElsewhere(clone: Repository, { commonDirectory }: GitLocation): boolean {
  const home = gitSetting(clone, "baton.home");
  if (home === undefined) return true;
  const location = locateGit(home);
  return location?.top === realPath(home) && realPath(location.commonDirectory) !== realPath(commonDirectory);
}

/** The pins, and what `baton push` pushed. A clone may have no remote-tracking ref for either. */
async function publishedCommits(ledger: Ledger, { id, contract }: Relay): Promise<string[]> {
  const pinned = contract.inputs.filter(({ name }) => gitInputs(contract).some((input) => input.name === name));
  const pushes = relayEvents(await readSubject(ledger, RELAY_STREAM.subject(id))).flatMap(({ type, payload }) =>
    type === "relay.push" ? payload.updates.flatMap(({ to }) => to ?? []) : [],
  );
  return [...pinned.flatMap(({ expected }) => parseCommits(expected)?.commits ?? []), ...pushes];
}

/** Says what exists only in this clone, if anything does. */
async function findOwnWork(clone: Repository, published: readonly string[]): Promise<string | undefined> {
  const { edits, commits } = await workOutsideSnapshot(clone);
  if (edits.length > 0 || (await changedPaths(clone, { untracked: true })).length > 0)
    return "it has uncommitted changes";
  const unpushed = await describeCommits(clone, ["--max-count=1", "--all", "--not", "--remotes", ...published]);
  if (unpushed.length + commits.length > 0) return "it has commits or a stash that were not pushed";
  return (await workingTrees(clone)).length > 1 ? "it has another working tree" : undefined;
}
