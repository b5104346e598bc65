// `resume`, where a hook has saved a held claim's files since its last handoff.
import {
  currentHandoffs,
  deleteAutosaves,
  type HandoffPayload,
  handoffMarkdown,
  loadAutosaves,
  loadHandoffs,
  type ResumeResult,
  restoreAutosave,
} from "#handoff";
import type { Ledger } from "#ledger";
import { itemText } from "#relay/contract";
import { oneLine, plural } from "#system";
import { findSavedWork } from "../hooks/save.ts";

/** Undefined where there is no such save, or where a handoff is left to abandon as well. */
export async function resumeSavedWork(
  ledger: Ledger,
  input: string | undefined,
  { abandon }: { abandon: boolean },
): Promise<ResumeResult | undefined> {
  const { repository, context } = ledger;
  const work = (await findSavedWork(ledger)).find(({ held: { id, relay, ownsFiles } }) =>
    input === undefined ? ownsFiles : [input, relay.assignment.payload.prefix + input].includes(id),
  );
  if (work === undefined) return undefined;
  const { save, held } = work;
  const { id: bean, relay } = held;
  const earlier = currentHandoffs(await loadHandoffs(ledger, bean)).at(-1)?.message.payload;
  if (abandon) {
    await deleteAutosaves(repository, await loadAutosaves(repository, bean));
    context.progress.say(`Dropped the files that a hook saved for ${bean}.`);
    if (earlier !== undefined) return undefined;
  }
  const restored = abandon ? [] : await restoreAutosave(repository, save);
  if (!abandon) {
    const outcome = restored.length > 0 ? `Restored ${plural(restored.length, "file")}` : "Nothing is missing";
    context.progress.say(`${outcome} of what a hook saved at ${save.at}.`);
  }
  const payload: HandoffPayload = {
    schema_version: 1,
    seam: { anchor_bead: bean, resolution: "explicit" },
    task: { one_sentence: `Finish "${oneLine(relay.assignment.payload.title)}".`, deliverable: "change" },
    acceptance_criteria: relay.contract.items.map(itemText),
    ...earlier?.handoff,
    state: { checkpoint: save.commit, ...(save.branch && { branch: save.branch }), uncommitted: true },
  };
  return {
    bean,
    how: abandon ? "abandoned" : "resumed",
    payload,
    markdown: handoffMarkdown({ ...earlier, handoff: payload }, repository.top),
    restored: restored.length > 0,
    branch: save.branch || null,
    earlier: [],
  };
}
