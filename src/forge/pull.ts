import * as v from "valibot";
import { createOnce, type ForgeClient, repositoryPath, request, requestAllPages, requireBodyFits } from "./http.ts";
import { forgeMessageMatches, hasStatus, unreachable } from "./refusal.ts";

export interface DraftPullRequest {
  owner: string;
  repo: string;
  head: string;
  base: string;
  title: string;
  body: string;
}

const Branch = v.object({ ref: v.string(), repo: v.nullish(v.object({ id: v.number() })) });
const PullRequest = v.object({
  id: v.number(),
  number: v.number(),
  html_url: v.pipe(v.string(), v.regex(/^https?:\/\/[!-~]+$/)),
  title: v.string(),
  head: Branch,
  base: Branch,
});
type PullRequest = v.InferOutput<typeof PullRequest>;

/** Gitea treats a pull request as a draft if its title starts like this. */
const WIP_PREFIX = /^(?:WIP:|\[WIP\])/i;
/** Gitea's limit. GitHub allows one character more. */
const TITLE_LIMIT = 255;

/** Opens one draft pull request for `head`, or updates the title and body of the open one. */
export async function upsertDraft(
  client: ForgeClient,
  draft: DraftPullRequest,
): Promise<{ url: string; created: boolean }> {
  requireBodyFits(client, openAction(draft), draft.body);
  let open = await findOpen(client, draft);
  if (open === undefined) {
    try {
      return { url: (await openDraft(client, draft)).html_url, created: true };
    } catch (error) {
      // Another command opened it first, or the repository moved to a new owner and the filter missed it.
      if (forgeMessageMatches(error, /already exists/i)) open = await findOpen(client, draft, false);
      if (open === undefined) throw explainOpenFailure(error, draft);
    }
  }
  // If a person took "WIP:" off the title, it stays off.
  const title = formatTitle(draft, WIP_PREFIX.test(open.title));
  const updated = await request(client, {
    action: `update ${open.html_url}`,
    method: "PATCH",
    path: `${repositoryPath(draft)}/pulls/${open.number}`,
    body: { title, body: draft.body },
    reply: PullRequest,
  });
  return { url: updated.html_url, created: false };
}

async function findOpen(
  client: ForgeClient,
  draft: DraftPullRequest,
  byOwner = true,
): Promise<PullRequest | undefined> {
  // GitHub's filter keeps a busy repository to one page.
  const filter = byOwner && client.access.kind === "github" && { head: `${draft.owner}:${draft.head}` };
  const pulls = await requestAllPages(client, {
    action: `list the pull requests of ${draft.owner}/${draft.repo}`,
    path: `${repositoryPath(draft)}/pulls`,
    query: { state: "open", ...filter },
    reply: v.array(PullRequest),
  });
  // A fork may have a branch of the same name.
  const sameRepo = pulls.filter(({ head, base }) => head.ref === draft.head && head.repo?.id === base.repo?.id);
  return sameRepo.find(({ base }) => base.ref === draft.base) ?? sameRepo[0];
}

async function openDraft(client: ForgeClient, draft: DraftPullRequest): Promise<PullRequest> {
  function post(fields: { title: string; draft?: boolean }): Promise<PullRequest> {
    const body = { head: draft.head, base: draft.base, body: draft.body, ...fields };
    const path = `${repositoryPath(draft)}/pulls`;
    const call = { action: openAction(draft), method: "POST", path, body, reply: PullRequest } as const;
    return createOnce(client, call, () => findOpen(client, draft));
  }
  if (client.access.kind === "gitea") return post({ title: formatTitle(draft, true) });
  try {
    return await post({ title: formatTitle(draft, false), draft: true });
  } catch (error) {
    if (!forgeMessageMatches(error, /draft pull requests are not supported/i)) throw error;
    const pull = await post({ title: formatTitle(draft, true) });
    client.context.progress.warn(`${draft.owner}/${draft.repo} has no drafts, so the pull request is marked "WIP:"`);
    return pull;
  }
}

function formatTitle(draft: DraftPullRequest, withWipPrefix: boolean): string {
  const letters = [...(withWipPrefix && !WIP_PREFIX.test(draft.title) ? `WIP: ${draft.title}` : draft.title)];
  return letters.length > TITLE_LIMIT ? `${letters.slice(0, TITLE_LIMIT - 1).join("")}…` : letters.join("");
}

function openAction(draft: DraftPullRequest): string {
  return `open a pull request for ${draft.head} in ${draft.owner}/${draft.repo}`;
}

function explainOpenFailure(error: unknown, draft: DraftPullRequest): unknown {
  const failed = `cannot ${openAction(draft)}`;
  if (forgeMessageMatches(error, /no commits between|no changes between/i)) {
    const hint = `commit to ${draft.head} and push it, then run the command again`;
    return unreachable("NO_COMMITS", `${failed}: it has no commits beyond ${draft.base}`, hint);
  }
  // The repository was listed a moment ago, so what Gitea cannot find is a branch.
  if (forgeMessageMatches(error, /\b(?:head|base) invalid/) || hasStatus(error, 404)) {
    const hint = "push both branches, and check that the token may write to the repository";
    return unreachable("FORGE_NOT_FOUND", `${failed}: the forge does not find ${draft.head} or ${draft.base}`, hint);
  }
  return error;
}
