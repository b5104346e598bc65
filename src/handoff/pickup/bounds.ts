// Where the work since a resume has gone beyond what the handoff allows.

import { isBeanFile } from "#beans";
import { matchesGlob } from "#checks";
import { changesBetween, commitsMadeIn, gitList, hasCommit, takeSnapshot } from "#git";
import { type Ledger, readSnapshot } from "#ledger";
import { oneLine, silent } from "#system";
import type { HandoffPayload } from "../events.ts";
import type { Handoff } from "../load.ts";

const PROHIBITION = /^(?:(?:do not|don['’]t|never) (?:touch|edit|change|modify)|no (?:changes|edits) (?:to|in))\b/i;
const LEAVE_ALONE = /^leave\b.*\b(?:alone|untouched|unchanged)\b/i;
/** After one of these, a sentence gives its reason or its exceptions, and the paths there are not forbidden. */
const END_OF_PATHS = /[;(]|[.:] | - | [—–] |\b(?:except|but|unless|because|since|only|outside|other than|instead)\b/i;
const MAX_NAMED = 5;

/** A warning for each bound that the working tree breaks. */
export async function describeOversteps(ledger: Ledger, handoff: Handoff): Promise<string[]> {
  const payload = handoff.message.payload.handoff;
  if (payload.task.deliverable === "change" && payload.do_not_touch === undefined) return [];
  const changed = await changedSince(ledger, handoff);
  const start = `the handoff on ${handoff.bean}`;
  const forbidden = forbiddenAmong(changed, payload);
  return [
    payload.task.deliverable === "report" &&
      changed.length > 0 &&
      `${start} asks for a report and no change, but you have changed ${pathList(changed)}`,
    forbidden.length > 0 && `${start} says not to touch ${pathList(forbidden)}, which you have changed`,
  ].filter((line) => line !== false);
}

export function forbiddenAmong(
  paths: readonly string[],
  { do_not_touch = [] }: Pick<HandoffPayload, "do_not_touch">,
): string[] {
  const globs = do_not_touch.flatMap(globsIn);
  return paths.filter((path) => globs.some((glob) => matchesGlob(path, glob)));
}

/** An item is a path, a list of paths with perhaps a remark, or a sentence. "Only change src/" forbids nothing in src/. */
function globsIn(item: string): string[] {
  const [head = ""] = item.split(END_OF_PATHS);
  const words = head.match(/`[^`]+`|[^\s,`]+/g) ?? [];
  const isPath = (word: string): boolean => /^`|[/*]|\.\w/.test(word);
  const isList = words.length === 1 || words.every((word) => isPath(word) || /^(?:and|or)$/.test(word));
  const isProhibition = PROHIBITION.test(head) || LEAVE_ALONE.test(head);
  const named = isList && words.length === 1 ? words : isList || isProhibition ? words.filter(isPath) : [];
  // A glob that begins with `!` would match every other file.
  return [item, ...named].map((word) => word.replace(/^`|`?\.?$/g, "")).filter((glob) => /^[^!]/.test(glob));
}

/** What was pulled in since the handoff is not this work, and neither are the beans or Baton's deliveries. */
async function changedSince(ledger: Ledger, { bean, message }: Handoff): Promise<string[]> {
  const repository = { ...ledger.repository, context: silent(ledger.context) };
  const { head, handoff, assumed } = message.payload;
  const checkpoint = handoff.state?.checkpoint;
  if (head === undefined || !(await hasCommit(repository, checkpoint ?? head))) return [];
  const handed = checkpoint ? (await readSnapshot(ledger, checkpoint)).tree : head;
  const now = await takeSnapshot(repository);
  const between = async (from: string, to: string): Promise<string[]> =>
    (await changesBetween(repository, from, to)).map(({ path }) => path);
  const touched = new Set([...(await between(now.headTree, now.tree)), ...(await between(head, handed))]);
  const madeHere = await commitsMadeIn(repository);
  const commits = now.head ? await gitList(repository, ["rev-list", "--no-merges", `${head}..${now.head}`, "--"]) : [];
  for (const commit of commits.filter((each) => madeHere.has(each)))
    for (const path of await between(`${commit}^`, commit)) touched.add(path);
  const store = { store: assumed.store, prefix: bean.slice(0, bean.lastIndexOf("-") + 1) };
  return (await between(handed, now.tree)).filter(
    (path) => touched.has(path) && !isBeanFile(store, path) && !path.startsWith(".baton/deliveries/"),
  );
}

function pathList(paths: readonly string[]): string {
  const more = paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : "";
  return oneLine(paths.slice(0, MAX_NAMED).join(", ")) + more;
}
