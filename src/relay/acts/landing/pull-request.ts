// Proposing a verified bean to a target that takes only pull requests.
import { describeTotals } from "#checks";
import { forgeOfRemote, withoutMentions } from "#forge";
import { shortId } from "#git";
import { code, inline, listItem, quoted, splitSections } from "#markdown";
import { textOfKind } from "#relay/contract";
import { type CheckedMerge, workLines } from "#relay/rules";
import { handedBean, type SyncedRelay } from "#relay/store";
import { BatonError, fillTemplate, oneLine, truncate } from "#system";
import bodyText from "../../../../templates/pull-request.md" with { type: "text" };
import { mergeByHand } from "./route.ts";

export interface PullRequestResult {
  url: string;
  created: boolean;
}

const MAX_NAMED = 20;

/** `guarded` are the changed files that only a person may merge. */
export async function proposeMerge(
  synced: SyncedRelay,
  merge: CheckedMerge,
  guarded: readonly string[],
): Promise<PullRequestResult> {
  const { ledger, id, relay, branch } = synced;
  const { into = "" } = relay.contract;
  const found = ledger.remote && (await forgeOfRemote(ledger.context, ledger.remote.url));
  if (!found) {
    throw new BatonError("NO_TOKEN", `${id} is verified, but this machine has no token for the remote's forge`, {
      kind: "unreachable",
      hint: `it needs no further \`verify\`: merge ${mergeByHand(synced)}. For Baton to open the pull request, set GH_TOKEN, or GITEA_URL and GITEA_TOKEN`,
      facts: { id, state: relay.state },
    });
  }
  const { forge, owner, repo } = found;
  const { document } = await handedBean(synced);
  const { results = [], ...verdict } = relay.verdict?.payload ?? {};
  const { message, explanation } = relay.ready?.payload ?? {};
  const passed = [...results, ...merge.results].flatMap(({ command, totals }) =>
    command === undefined ? [] : listItem(`${code(command)} passed${totals ? ` (${describeTotals(totals)})` : ""}`),
  );
  const values = {
    id: code(id),
    guarded: guarded.slice(0, MAX_NAMED).map(code).join(", "),
    task: quoted(truncate(textOfKind(splitSections(document.body), "task"), 4000)),
    summary: message && inline(message),
    lines: workLines({ ...verdict, explanation }).map(inline),
    fixed: relay.verdict?.payload.proof?.fixed.slice(0, MAX_NAMED).map(code).join(", "),
    passed: [...new Set(passed)].join("\n"),
    target: `${code(into)} at ${shortId(merge.target)}`,
  };
  const body = withoutMentions(
    fillTemplate({ name: "pull-request.md", text: bodyText }, values, ledger.repository.top),
  );
  const title = oneLine(document.fields.title) || id;
  return forge.upsertPullRequest({
    owner,
    repo,
    head: branch,
    base: into,
    title,
    body: truncate(body, forge.limit),
    isDraft: false,
  });
}
