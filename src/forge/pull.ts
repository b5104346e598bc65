import * as v from "valibot";
import { BatonError } from "../system/error.ts";
import { createOnce, type ForgeClient, repositoryPath, request, requestAllPages } from "./http.ts";
import { requireBodyFits, TITLE_LIMIT } from "./limits.ts";
import { unreachable } from "./refusal.ts";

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

/** A title that starts like this is what makes a draft on Gitea. */
const IN_PROGRESS = /^(?:WIP:|\[WIP\])/i;

export async function upsertDraft(
  client: ForgeClient,
  draft: DraftPullRequest,
): Promise<{ url: string; created: boolean }> {
  requireBodyFits(client, opening(draft), draft.body);
  // GitHub's filter keeps a busy repository to one page.
  const filter = client.access.kind === "github" ? { head: `${draft.owner}:${draft.head}` } : {};
  let open = await findOpen(client, draft, filter);
  if (open === undefined) {
    try {
      return { url: (await openDraft(client, draft, filter)).html_url, created: true };
    } catch (error) {
      // Another command was quicker, or the repository has a new owner, whose branches the filter missed.
      if (forgeSaid(error, /already exists/i)) open = await findOpen(client, draft, {});
      if (open === undefined) throw clearer(error, draft);
    }
  }
  // A person who marked it ready is not overruled.
  const title = titleOf(draft, IN_PROGRESS.test(open.title));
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
  filter: { head?: string },
): Promise<PullRequest | undefined> {
  const pulls = await requestAllPages(client, {
    action: `list the pull requests of ${draft.owner}/${draft.repo}`,
    method: "GET",
    path: `${repositoryPath(draft)}/pulls`,
    query: { state: "open", ...filter },
    reply: v.array(PullRequest),
  });
  // A fork may have a branch of the same name.
  const ours = pulls.filter(({ head, base }) => head.ref === draft.head && head.repo?.id === base.repo?.id);
  return ours.find(({ base }) => base.ref === draft.base) ?? ours[0];
}

async function openDraft(
  client: ForgeClient,
  draft: DraftPullRequest,
  filter: { head?: string },
): Promise<PullRequest> {
  function post(fields: { title: string; draft?: boolean }): Promise<PullRequest> {
    const body = { head: draft.head, base: draft.base, body: draft.body, ...fields };
    return createOnce(
      client,
      { action: opening(draft), method: "POST", path: `${repositoryPath(draft)}/pulls`, body, reply: PullRequest },
      () => findOpen(client, draft, filter),
    );
  }
  if (client.access.kind === "gitea") return post({ title: titleOf(draft, true) });
  try {
    return await post({ title: titleOf(draft, false), draft: true });
  } catch (error) {
    if (!forgeSaid(error, /draft pull requests are not supported/i)) throw error;
    const pull = await post({ title: titleOf(draft, true) });
    client.context.progress.warn(`${draft.owner}/${draft.repo} has no drafts, so the pull request is marked "WIP:"`);
    return pull;
  }
}

function titleOf(draft: DraftPullRequest, marked: boolean): string {
  const letters = [...(marked && !IN_PROGRESS.test(draft.title) ? `WIP: ${draft.title}` : draft.title)];
  return letters.length > TITLE_LIMIT ? `${letters.slice(0, TITLE_LIMIT - 1).join("")}…` : letters.join("");
}

function opening(draft: DraftPullRequest): string {
  return `open a pull request for ${draft.head} in ${draft.owner}/${draft.repo}`;
}

function forgeSaid(error: unknown, words: RegExp): boolean {
  return error instanceof BatonError && typeof error.facts.said === "string" && words.test(error.facts.said);
}

function clearer(error: unknown, draft: DraftPullRequest): unknown {
  const failed = `cannot ${opening(draft)}`;
  if (forgeSaid(error, /no commits between|no changes between/i)) {
    const hint = `commit to ${draft.head} and push it, then run the command again`;
    return unreachable("NO_COMMITS", `${failed}: it has no commits beyond ${draft.base}`, hint);
  }
  // The repository was listed a moment ago, so what Gitea cannot find is a branch.
  if (forgeSaid(error, /\b(?:head|base) invalid/) || (error instanceof BatonError && error.facts.status === 404)) {
    const hint = "push both branches, and check that the token may write to the repository";
    return unreachable("FORGE_NOT_FOUND", `${failed}: the forge does not find ${draft.head} or ${draft.base}`, hint);
  }
  return error;
}
