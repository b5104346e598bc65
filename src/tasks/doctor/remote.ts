// Whether git is new enough, and what the remote lets this machine do.

import { writeCommit } from "../../git/commit.ts";
import { listRemote, PUSH_OPTIONS, type Remote, remoteTimeout } from "../../git/remote/remote.ts";
import { git, gitErrorLines, tryGit } from "../../git/run.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { livesOnThreads } from "../../relay/offline/sync.ts";
import type { Context } from "../../system/context.ts";
import { ignoreOwnError, isKind } from "../../system/error.ts";
import type { ProgramResult } from "../../system/process.ts";
import { redact } from "../../system/redact.ts";
import { randomToken } from "../../system/token.ts";
import { type Diagnosis, fine } from "./finding.ts";

/** `git fetch --no-write-fetch-head` came with the first, and merging without a working tree with the second. */
const GIT = { least: "2.29.0", best: "2.38.0" };

export async function examineGit(context: Context): Promise<Diagnosis> {
  const remedy = `install git ${GIT.best} or later`;
  const said = await git({ context, top: context.directory }, ["version"]).catch(ignoreOwnError);
  const version = /\d+\.\d+\.\d+/.exec(said ?? "")?.[0];
  if (version === undefined) return { name: "git", status: "problem", finding: "there is none on PATH", remedy };
  if (Bun.semver.order(version, GIT.least) < 0)
    return { name: "git", status: "problem", finding: `${version} is too old`, remedy };
  if (Bun.semver.order(version, GIT.best) >= 0) return fine("git", version);
  return {
    name: "git",
    status: "warning",
    finding: `with ${version}, Baton cannot merge two edits of one file`,
    remedy,
  };
}

export async function examineRemote(ledger: Ledger): Promise<Diagnosis[]> {
  const { repository, remote, context } = ledger;
  if (remote === undefined) return [fine("remote", "there is none, so this repository decides")];
  if (context.settings.offline)
    return [{ name: "remote", status: "skipped", finding: "Baton is offline", remedy: null }];
  try {
    const { refs, defaultBranch } = await listRemote(repository, remote, ["HEAD", "refs/*ledger"]);
    const other = [...refs.keys()].find(
      (ref) => /\bbaton\b.*\/ledger$/.test(ref) && ref !== ledger.ref && !refs.has(ledger.ref),
    );
    const answer = `${redact(remote.url).text} answers`;
    return [
      defaultBranch
        ? fine("remote", answer)
        : {
            name: "remote",
            status: "warning",
            finding: `${answer}, but names no default branch, so no key is trusted`,
            remedy: "set its default branch, or give `assign` --trust-branch",
          },
      other
        ? {
            name: "refs",
            status: "problem",
            finding: `the remote's ledger is ${other}, and this clone looks for ${ledger.ref}`,
            remedy: `set \`refs.prefix: ${other.replace(/ledger$/, "")}\` in .baton/config.yml`,
          }
        : await examineRefs(ledger, remote),
    ];
  } catch (error) {
    if (!isKind(error, "unreachable")) throw error;
    return [
      {
        name: "remote",
        status: "problem",
        finding: [error.message, ...error.details.slice(0, 1)].join(": "),
        remedy: error.hint,
      },
    ];
  }
}

/** A dry run asks no hook, so only a real push shows what the remote takes. */
async function examineRefs(ledger: Ledger, remote: Remote): Promise<Diagnosis> {
  const { repository, prefix } = ledger;
  const ref = `${prefix}probe-${randomToken(4)}`;
  const commit = await writeCommit(repository, { parents: [], files: [], message: "A probe by baton doctor" });
  const push = (refspec: string, ...flags: string[]): Promise<ProgramResult> =>
    tryGit(repository, ["push", ...PUSH_OPTIONS, ...flags, "--", remote.name, refspec], {
      timeout: remoteTimeout(repository),
    });
  const atomic = await push(`${commit}:${ref}`, "--atomic");
  const plain = atomic.exitCode === 0 || atomic.timedOut ? atomic : await push(`${commit}:${ref}`);
  if (plain.exitCode !== 0 && (await livesOnThreads(ledger))) {
    const finding = `the remote does not take ${prefix}*, and every relay so far has reported to a forge`;
    return { name: "refs", status: "warning", finding, remedy: "go on assigning with --report-to" };
  }
  if (plain.exitCode !== 0) {
    const asBranches = prefix.startsWith("refs/heads/")
      ? ""
      : "if it takes only branches, set `refs.prefix: refs/heads/baton/` in .baton/config.yml; ";
    return {
      name: "refs",
      status: "problem",
      finding: `the remote does not take ${prefix}*: ${gitErrorLines(plain)[0]}`,
      remedy: `${asBranches}if it takes only the handed branch, assign with --report-to and the URL of a pull request`,
    };
  }
  if ((await push(`:${ref}`)).exitCode !== 0)
    return {
      name: "refs",
      status: "warning",
      finding: `the remote takes ${prefix}*, but would not delete the probe`,
      remedy: `someone who may can run \`git push ${remote.name} :${ref}\``,
    };
  return fine(
    "refs",
    `the remote takes ${prefix}*${atomic.exitCode === 0 ? ", and atomic pushes" : "; it has no atomic pushes, so the ledger follows a publication"}`,
  );
}
