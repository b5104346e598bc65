import { DEFAULT_KEY, shortActor } from "#identity";
import { shellWord } from "#system";
import type { TrustCommands } from "#tasks";

export function newKeyText(
  lead: string,
  key: { actor: string; name: string; did: string; replaced: string | undefined },
): string {
  const actor = shortActor(key.actor);
  return [
    `${lead} ${key.did} for ${actor}.`,
    ...(key.replaced ? [`The earlier key is kept as ${key.replaced}.`] : []),
    `Next: \`baton key enroll${key.name === DEFAULT_KEY ? "" : ` ${key.name}`} --as ${shellWord(actor)}\``,
  ].join("\n");
}

export function stagedText(what: string, { next, next_if_protected }: TrustCommands): string {
  const byPullRequest = `\nIf that branch is protected, run this instead, and merge the branch that it pushes:\n  ${next_if_protected}`;
  return `${what}\nIt counts once a person has committed it to the trust branch:\n  ${next}${next_if_protected ? byPullRequest : ""}`;
}
