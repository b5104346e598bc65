import { type Autosave, loadAutosaves } from "#handoff";
import { isOpen } from "#relay/rules";
import { formatAge } from "#system";
import type { PruneCandidate } from "./item.ts";
import type { Survey } from "./survey.ts";

/** What hooks saved, at least `minimumAge` milliseconds ago, for beans whose relay has ended. */
export async function findAutosaves(
  { ledger: { repository, context }, relays }: Survey,
  minimumAge: number,
): Promise<(PruneCandidate & Pick<Autosave, "ref">)[]> {
  const ended = new Map(relays.flatMap(({ relay }) => (isOpen(relay) ? [] : [[relay.id, relay.state]])));
  return (await loadAutosaves(repository)).flatMap(({ bean, commit, ref, at }) => {
    const age = Math.max(0, context.now().getTime() - Date.parse(at));
    if (!ended.has(bean) || age < minimumAge) return [];
    const why = `a hook saved it ${formatAge(age)} ago for ${bean}, which is ${ended.get(bean)}`;
    return { kind: "snapshot", name: commit, where: ["here"], why, ref };
  });
}
