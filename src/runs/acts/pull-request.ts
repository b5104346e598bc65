// The decision request as a draft pull request, beside the diff and at an address that lasts.

import { forgeOfRemote } from "../../forge/forge.ts";
import { isLocalPath } from "../../git/names.ts";
import { knownDefaultBranch } from "../../ledger/trust-branch.ts";
import { hasCode } from "../../system/error.ts";
import { oneLine, truncate } from "../../system/text.ts";
import type { RunLog } from "../log.ts";
import { pushEmptyCommit } from "./deliver.ts";

/** Undefined where the remote is on no forge that this machine has a token for. */
export async function upsertPullRequest(
  log: RunLog,
  document: string,
): Promise<{ url: string; created: boolean } | undefined> {
  const { ledger, run } = log;
  const { remote, context } = ledger;
  const found = remote && (await forgeOfRemote(context, remote.url));
  const base = run.start.payload.base_branch ?? (await knownDefaultBranch(ledger));
  if (remote && !found && !isLocalPath(remote.url))
    context.progress.say("No pull request is opened, since no forge's token is set for this remote.");
  if (!remote || !found || base === undefined) return undefined;
  const { forge, owner, repo } = found;
  // The agent's words must notify nobody, and close no issue when the branch is merged.
  const body = document
    .replace(/(?<![\w`])@(?=\w)/g, "@\u200b")
    .replace(/\b((?:close|fixe?|resolve)[sd]?:? +\S*#)(?=\d)/gi, "$1\u200b");
  const draft = {
    owner,
    repo,
    head: run.branch,
    base,
    title: oneLine(`${run.id}: ${run.plan.title}`),
    body: truncate(body, forge.limit),
  };
  try {
    return await forge.upsertDraft(draft);
  } catch (error) {
    if (!hasCode(error, "NO_COMMITS")) throw error;
    await pushEmptyCommit(log, remote);
    return forge.upsertDraft(draft);
  }
}
