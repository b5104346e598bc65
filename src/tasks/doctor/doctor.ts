import { git, isWritable, readOnlyError, staleLockError } from "#git";
import { openLedger } from "#ledger";
import {
  BatonError,
  type Context,
  cannotStartError,
  findProgram,
  ignoreOwnError,
  keepOwnError,
  offline,
  silent,
} from "#system";
import { examineAgents } from "./agents.ts";
import { examineKey, examineUndelivered } from "./clone.ts";
import { type Diagnosis, ok, problem, warning } from "./diagnosis.ts";
import { examineHook } from "./hook.ts";
import { examineLfs } from "./lfs.ts";
import { examineForges, examineRemote } from "./remote.ts";
import { examineScratch } from "./scratch.ts";
import { examineSetup } from "./setup.ts";
import { examineUnseenFiles } from "./unseen-files.ts";

/** `git add --sparse` needs the first version, and merging without a working tree needs the second. */
const GIT = { minimum: "2.34.0", recommended: "2.38.0" };

export async function diagnose(context: Context): Promise<Diagnosis[]> {
  const gitDiagnosis = await examineGit(context);
  if (gitDiagnosis.status === "problem") return [gitDiagnosis];
  const rest = await examineRepository(context).catch(keepOwnError);
  return [
    gitDiagnosis,
    ...examineShell(context),
    ...(rest instanceof BatonError ? [problem("repository", rest.message, rest.hint)] : rest),
  ];
}

async function examineGit(context: Context): Promise<Diagnosis> {
  const remedy = `install git ${GIT.recommended} or later`;
  const output = await git({ context, top: context.directory }, ["version"]).catch(ignoreOwnError);
  const version = /\d+\.\d+\.\d+/.exec(output ?? "")?.[0];
  if (version === undefined) return problem("git", "there is none on PATH", remedy);
  if (Bun.semver.order(version, GIT.minimum) < 0) return problem("git", `${version} is too old`, remedy);
  if (Bun.semver.order(version, GIT.recommended) >= 0) return ok("git", version);
  return warning("git", `with ${version}, Baton cannot merge two edits of one file`, remedy);
}

function examineShell({ childEnvironment, directory }: Context): Diagnosis[] {
  if (findProgram("sh", childEnvironment)) return [];
  return [warning("sh", "there is none, so no check can run", cannotStartError("sh", directory).hint)];
}

async function examineRepository(context: Context): Promise<Diagnosis[]> {
  const online = await openLedger(context);
  if (!isWritable(online.repository)) throw readOnlyError(online.repository);
  const staleLock = await staleLockError(online.repository);
  if (staleLock) throw staleLock;
  const remote = await examineRemote(online);
  const isReachable = remote[0]?.status === "ok" || remote[0]?.status === "warning";
  // Do not wait a second time for a remote that did not answer.
  const ledger = isReachable ? online : await openLedger(silent(offline(context)));
  return [
    ...remote,
    ...(await examineSetup(ledger, { isReachable })),
    ...(await examineLfs(online.repository)),
    await examineKey(ledger),
    ...(isReachable ? await examineForges(ledger) : []),
    await examineUndelivered(ledger, { isReachable }),
    ...(await examineUnseenFiles(ledger.repository)),
    ...(await examineHook(ledger)),
    ...examineAgents(ledger.repository),
    ...examineScratch(context),
  ];
}
