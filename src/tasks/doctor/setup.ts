// Ways of setting up a clone that change what Baton does, or that it has to work around.

import { existsSync } from "node:fs";
import { findStore } from "#beans";
import {
  commitTree,
  currentBranch,
  currentSharedBranch,
  droppedFromRemote,
  emptyTree,
  gitList,
  isPartialClone,
  isShallow,
  isSwitchedOn,
  LOG,
  leaveDroppedHint,
  listRemote,
  plainPushGoesTo,
  pushTarget,
  type Remote,
  shortId,
  tipRef,
} from "#git";
import { knownDefaultBranch, type Ledger } from "#ledger";
import { BatonError, keepOwnError, plural, redact, shellWord, unlessOwnError } from "#system";
import { sparseCheckoutCommand } from "../load.ts";
import { type Diagnosis, ok, problem, warning } from "./diagnosis.ts";

export async function examineSetup(ledger: Ledger, { isReachable }: { isReachable: boolean }): Promise<Diagnosis[]> {
  const { remote } = ledger;
  return [
    ...examineDepth(ledger),
    ...examineSparseness(ledger),
    ...(await examineCommitSigning(ledger)),
    ...(remote ? await examinePushes(ledger, remote) : []),
    ...(remote && isReachable ? await examineHistory(ledger, remote) : []),
  ];
}

function examineDepth({ repository }: Ledger): Diagnosis[] {
  const findings = [
    isPartialClone(repository) && "it is partial, so run `baton fetch ID` before working offline",
    isShallow(repository) && "it is shallow, so Baton fetches more history where it needs that",
  ].filter(Boolean);
  return findings.length > 0 ? [ok("clone", findings.join("; "))] : [];
}

function examineSparseness({ repository, context }: Ledger): Diagnosis[] {
  const store = isSwitchedOn(repository, "core.sparsecheckout") ? unlessOwnError(() => findStore(context)) : undefined;
  const add = store && !existsSync(store.root) && sparseCheckoutCommand(store.root);
  return add
    ? [warning("store", `this sparse checkout has no folder ${store.displayRoot}, so no beans`, `\`${add}\``)]
    : [];
}

async function examineCommitSigning(ledger: Ledger): Promise<Diagnosis[]> {
  const { repository } = ledger;
  if (!isSwitchedOn(repository, "commit.gpgsign")) {
    const branch = await knownDefaultBranch(ledger);
    if (branch === undefined || !(await signsEveryCommit(ledger, branch))) return [];
    const finding = `the recent commits on ${branch} are all signed, and Baton's would not be`;
    return [
      warning(
        "commits",
        finding,
        "if the remote requires that, set user.signingkey and `git config commit.gpgsign true`",
      ),
    ];
  }
  const plan = { parents: [], message: "A probe by baton doctor", onBranch: true };
  const signed = await commitTree(repository, await emptyTree(repository), plan).catch(keepOwnError);
  if (!(signed instanceof BatonError))
    return [ok("commits", "Baton signs its commits on branches, as commit.gpgsign asks")];
  return [problem("commits", [signed.message, ...signed.details.slice(0, 1)].join(": "), signed.hint)];
}

const COMMITS_SAMPLED = 30;

/** A forge signs the merges that it makes, whatever its rules, so only commits by their own author count. */
async function signsEveryCommit({ repository, remote }: Ledger, branch: string): Promise<boolean> {
  const args = [...LOG, "-z", "--format=raw", `--max-count=${COMMITS_SAMPLED}`, tipRef(remote, branch), "--"];
  const byAuthors = (await gitList(repository, args)).filter((commit) =>
    /^author .*(<.*>).*\ncommitter .*\1/m.test(commit),
  );
  return byAuthors.length > 0 && byAuthors.every((commit) => /^gpgsig/m.test(commit));
}

async function examinePushes({ repository }: Ledger, remote: Remote): Promise<Diagnosis[]> {
  const fetched = redact(remote.url).text;
  const diverted = await plainPushGoesTo(repository, remote, (await currentBranch(repository)) ?? "");
  if (diverted !== undefined) {
    const finding = `a plain \`git push\` here goes to ${redact(diverted).text}, and only ${fetched} counts as pushed`;
    return [warning("pushes", finding, "push a bean's work with `baton push ID HEAD:BRANCH`")];
  }
  const { url, needsConfirming } = await pushTarget(repository, remote);
  if (!needsConfirming) return [];
  return [ok("pushes", `they go to ${redact(url).text}, and Baton confirms each one at ${fetched}`)];
}

async function examineHistory({ repository }: Ledger, remote: Remote): Promise<Diagnosis[]> {
  const [local, branch] = await Promise.all([currentBranch(repository), currentSharedBranch(repository)]);
  const { refs } = await listRemote(repository, remote, ["refs/heads/*"]);
  const findDropped = await droppedFromRemote(repository, remote, refs);
  const dropped = local && (await findDropped("HEAD"));
  if (!dropped || branch === undefined) return [];
  const finding = `${local} has ${plural(dropped.commits.length, "commit")} that a force push removed from the remote`;
  // A branch that the remote never had goes back to where the dropped commits began.
  const target = refs.has(`refs/heads/${branch}`)
    ? { onto: `${remote.name}/${branch}`, before: `git fetch ${shellWord(remote.name)} ${shellWord(branch)} && ` }
    : { onto: `${shortId(dropped.commits.at(-1) ?? "")}^` };
  return [warning("history", finding, leaveDroppedHint(dropped, { local, ...target }))];
}
