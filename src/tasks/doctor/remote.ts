// What the remote and the forges let this machine do.

import { parseThread } from "#forge";
import { gitErrorLines, listRemote, PUSH_OPTIONS, type Remote, tryPush, writeCommit } from "#git";
import type { Ledger } from "#ledger";
import { usesBranches } from "#ledger";
import { livesOnThreads } from "#relay/offline";
import { forgeOf, openRelays } from "#relay/store";
import { isKind, type ProgramResult, randomToken, redact } from "#system";
import { type Diagnosis, ok, problem, warning } from "./diagnosis.ts";

export async function examineRemote(ledger: Ledger): Promise<Diagnosis[]> {
  const { repository, remote, context } = ledger;
  if (remote === undefined) return [ok("remote", "there is none, so this repository decides")];
  if (context.settings.offline) return [{ ...ok("remote", "Baton is offline"), status: "skipped" }];
  try {
    const { refs, defaultBranch } = await listRemote(repository, remote, ["HEAD", "refs/*ledger"]);
    const answers = `${redact(remote.url).text} answers`;
    const remedy = "set its default branch, or give `assign` --trust-branch";
    const reached = defaultBranch
      ? ok("remote", answers)
      : warning("remote", `${answers}, but names no default branch, so no key is trusted`, remedy);
    const other = [...refs.keys()].find((ref) => /\bbaton\b.*\/ledger$/.test(ref));
    if (other === undefined || refs.has(ledger.ref)) return [reached, await examineRefs(ledger, remote)];
    const finding = `the remote's ledger is ${other}, and this clone looks for ${ledger.ref}`;
    return [
      reached,
      problem("refs", finding, `set \`refs.prefix: ${other.replace(/ledger$/, "")}\` in .baton/config.yml`),
    ];
  } catch (error) {
    if (!isKind(error, "unreachable")) throw error;
    return [problem("remote", [error.message, ...error.details.slice(0, 1)].join(": "), error.hint)];
  }
}

/** A dry run skips the remote's hooks, so only a real push shows which refs it accepts. */
async function examineRefs(ledger: Ledger, remote: Remote): Promise<Diagnosis> {
  const { repository, prefix } = ledger;
  const ref = `${prefix}probe-${randomToken(4)}`;
  const message = "A probe by baton doctor";
  const commit = await writeCommit(repository, { parents: [], files: [], message, onBranch: usesBranches(ledger) });
  const push = (refspec: string, ...flags: string[]): Promise<ProgramResult> =>
    tryPush(repository, remote, { flags: [...PUSH_OPTIONS, ...flags], refspecs: [refspec] });
  const atomic = await push(`${commit}:${ref}`, "--atomic");
  const plain = atomic.exitCode === 0 || atomic.timedOut ? atomic : await push(`${commit}:${ref}`);
  if (plain.exitCode !== 0) {
    const refused = `the remote does not take ${prefix}*`;
    if (await livesOnThreads(ledger))
      return warning(
        "refs",
        `${refused}, and every relay so far has reported to a forge`,
        "go on assigning with --report-to",
      );
    const useBranches = "if it takes only branches, set `refs.prefix: refs/heads/baton/` in .baton/config.yml; ";
    const useForge = "if it takes only the handed branch, assign with --report-to and the URL of a pull request";
    const useSigning = "if it takes only signed commits, turn on commit.gpgsign; ";
    const remedy = usesBranches(ledger) ? useSigning + useForge : useBranches + useForge;
    return problem("refs", `${refused}: ${gitErrorLines(plain)[0]}`, remedy);
  }
  const accepted = `the remote takes ${prefix}*`;
  if ((await push(`:${ref}`)).exitCode !== 0) {
    const remedy = `someone who may can run \`git push ${remote.name} :${ref}\``;
    return warning("refs", `${accepted}, but would not delete the probe`, remedy);
  }
  if (atomic.exitCode === 0) return ok("refs", `${accepted}, and atomic pushes`);
  return ok("refs", `${accepted}; it has no atomic pushes, so the ledger follows a publication`);
}

/** One diagnosis for each forge that an open relay reports to. */
export async function examineForges(ledger: Ledger): Promise<Diagnosis[]> {
  const threads = (await openRelays(ledger)).relays.flatMap(({ relay }) => parseThread(relay.contract.report_to) ?? []);
  const diagnoses = [...new Map(threads.map((thread) => [thread.base, thread])).values()].map(async (thread) => {
    try {
      const user = await (await forgeOf(ledger, thread)).whoami();
      return ok("forge", `${thread.base} takes the token${user ? ` of ${user}` : ""}`);
    } catch (error) {
      if (!isKind(error, "unreachable")) throw error;
      return problem("forge", error.message, error.hint);
    }
  });
  return Promise.all(diagnoses);
}
