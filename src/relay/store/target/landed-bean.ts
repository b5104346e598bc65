// A bean as it stays on the target: its task, its items and a few lines of evidence. The ledger has the rest.
import { type BeanDocument, editDocument } from "#beans";
import { describeTotals } from "#checks";
import { shortActor } from "#identity";
import { code, inline, joinSections, listItem, newSection, quoted, splitSections } from "#markdown";
import { HANDOFF_TAG, itemText, READY_TAG, sectionKind, TITLES } from "#relay/contract";
import { counted, type RelayEventOf, workLines } from "#relay/rules";
import { fillTemplate } from "#system";
import landedText from "../../../../templates/landed.md" with { type: "text" };
import type { LocalRelay } from "../load.ts";
import { endedClaimText, markOf } from "./merged.ts";

export interface LandedBeanOptions {
  verdict: RelayEventOf<"relay.verify">;
  /** The body that the relay gave it. */
  body: string;
  /** The file that gives its other fields: the target's, if the target has one. */
  document: BeanDocument;
}

export function landedBean(local: LocalRelay, { verdict, body, document }: LandedBeanOptions): Uint8Array {
  const { context, repository } = local.ledger;
  const { results, merge, message } = verdict.payload;
  const ready = counted(local).findLast((event) => event.type === "relay.ready");
  const passed = [...results, ...(merge?.results ?? [])].flatMap(({ name, command, totals }) =>
    command === undefined ? [] : `${code(name)}${totals ? ` (${describeTotals(totals)})` : ""}`,
  );
  const values = {
    summary: ready?.payload.message && quoted(ready.payload.message),
    executor: ready && code(shortActor(ready.actor)),
    verifier: code(shortActor(verdict.actor)),
    at: verdict.at,
    passed: [...new Set(passed)].join(", "),
    lines: workLines({ ...verdict.payload, change: undefined, explanation: ready?.payload.explanation }).map(inline),
    message: message && inline(message),
    mark: markOf(verdict),
  };
  const items = local.relay?.contract.items.map((item) => listItem(`[x] ${itemText(item)}`)) ?? [];
  const sections = [
    ...splitSections(body).filter((section) => [undefined, "task"].includes(sectionKind(section))),
    newSection(TITLES.done, items.join("\n")),
    newSection(TITLES.evidence, fillTemplate({ name: "landed.md", text: landedText }, values, repository.top)),
  ];
  const tags = document.fields.tags.filter((tag) => tag !== READY_TAG && tag !== HANDOFF_TAG);
  const edit = { fields: { status: "completed", tags }, body: `\n${joinSections(sections).trim()}\n` };
  return editDocument(document, edit, context.now());
}

/** Whether a body is one that `landedBean` wrote, and so lacks the contract's terms. */
export function isLandedBody(body: string): boolean {
  return /<!-- verdict [0-9a-f]+ -->/.test(body);
}

/**
 * The file as its closed relay would have left it, if it is a copy from before the verdict. A bean that was opened
 * again since has the verdict, or lacks the claim, and is left alone.
 */
export function correctedBean(local: LocalRelay, document: BeanDocument): Uint8Array | undefined {
  const { relay, ledger } = local;
  const verdict = counted(local).findLast((event) => event.type === "relay.verify");
  const { body, fields } = document;
  if (relay?.state !== "closed" || verdict === undefined) return undefined;
  const { claim } = verdict.payload;
  const isFromBefore =
    fields.status === "in-progress" &&
    body.includes(claim) &&
    (!body.includes(verdict.at) || fields.tags.includes(READY_TAG));
  const isFromCancel =
    relay.contract.into !== undefined &&
    fields.status === "todo" &&
    body.includes(endedClaimText(claim)) &&
    !isLandedBody(body);
  if (!isFromBefore && !isFromCancel) return undefined;
  // Several branches may carry one correction, and they merge only if it is the same in each.
  const atVerdict = {
    ...local,
    ledger: { ...ledger, context: { ...ledger.context, now: () => new Date(verdict.at) } },
  };
  if (relay.contract.into !== undefined) return landedBean(atVerdict, { verdict, body, document });
  const tags = fields.tags.filter((tag) => tag !== READY_TAG);
  return editDocument(document, { fields: { status: "completed", tags } }, new Date(verdict.at));
}
