// `handoff`: the seam, the facts of the other workflows, and the order in which things are written.

import { mkdirSync } from "node:fs";
import { createBean } from "../../beans/change/create.ts";
import { isClosed } from "../../beans/file/fields.ts";
import { withoutPrefix } from "../../beans/file/name.ts";
import { listFiles } from "../../beans/folder.ts";
import { findStore, readAllBeans, type Store } from "../../beans/store.ts";
import { topOrHere } from "../../git/locate.ts";
import { findRepository } from "../../git/repository.ts";
import {
  type ComposedHandoff,
  composeHandoff,
  type HandoffRequest,
  inheritedFields,
  mergeFields,
} from "../../handoff/compose.ts";
import { handoffMarkdown, writeHandoffFile } from "../../handoff/document.ts";
import type { HandoffPayload, Seam } from "../../handoff/events.ts";
import { loadHandoffs } from "../../handoff/load.ts";
import { recordHandoff, saveState } from "../../handoff/save.ts";
import { currentBranchNames, detectSeam, redactedBranchName } from "../../handoff/seam.ts";
import { type Ledger, ledgerOf } from "../../ledger/ledger.ts";
import { heldSnapshotsError, sendSnapshots } from "../../ledger/snapshot/send.ts";
import { fetchLedger, pushLedger, withRemoteLock } from "../../ledger/sync/exchange.ts";
import { listItem } from "../../markdown/blocks.ts";
import { currentActor, heldRelays } from "../../relay/store/actor.ts";
import { isInside } from "../../system/disk/files.ts";
import { BatonError, isKind, stop } from "../../system/error.ts";
import { redact } from "../../system/redact.ts";
import { oneLine, shellWord } from "../../system/text.ts";
import { findBeanAnywhere } from "../../tasks/find-bean.ts";
import type { Invocation } from "../args/command.ts";
import { factsOf } from "./facts.ts";

export interface HandoffOptions extends HandoffRequest {
  bean: string | undefined;
  related: readonly string[];
  /** Whether stdin gave a part of it, which the same command would need again. */
  piped: boolean;
  yes: boolean;
  push: boolean;
  dryRun: boolean;
  folder: string;
}

export interface HandoffResult {
  /** Null in a dry run. */
  path: string | null;
  payload: HandoffPayload;
  markdown: string;
  event: string | null;
  /** Why `--push` did not send it all. */
  failure?: BatonError | undefined;
}

export async function leaveHandoff(leaving: HandoffOptions, context: Invocation): Promise<HandoffResult> {
  const { progress } = context;
  const repository = await findRepository(context);
  const store = findStore(context);
  const ids = store ? listFiles(store.root).flatMap(({ id }) => [id, withoutPrefix(id, store.prefix)]) : [];
  const composed = composeHandoff(leaving, { progress, ids });
  const { task, summary, detail, slug } = composed;
  function finish(payload: HandoffPayload): Omit<HandoffResult, "event"> {
    const markdown = handoffMarkdown({ handoff: payload, summary, detail }, topOrHere(context.directory));
    return {
      path: leaving.dryRun
        ? null
        : writeHandoffFile(markdown, { folder: leaving.folder, slug, now: context.now(), rerun: context.rerun }),
      payload,
      markdown,
    };
  }
  if (repository === undefined || store === undefined || !isInside(repository.top, store.root)) {
    progress.warn(
      `there is no ${repository ? "bean store in this repository" : "git repository here"}, so the anchor was skipped: only the file is written`,
    );
    return { ...finish({ schema_version: 1, task, ...composed.fields }), event: null };
  }
  const ledger = await ledgerOf(repository);
  const actor = await currentActor(ledger);
  const own = await currentBranchNames(repository);
  const names = own.map(redactedBranchName);
  if (names[0] !== own[0])
    progress.warn(`a likely secret was redacted from the branch's name, so the handoff calls it ${names[0]}`);
  const related = [];
  for (const input of leaving.related) related.push((await findBeanAnywhere(context, input)).id);
  const found = await resolveSeam({ ledger, store, context }, { leaving, composed, names });
  // A folder that cannot be made must stop this before anything else is written.
  if (!leaving.dryRun) mkdirSync(leaving.folder, { recursive: true });
  let bean = found.anchor === undefined ? undefined : await findBeanAnywhere(context, found.anchor);
  if (!leaving.dryRun) bean ??= await mint(store, composed, context);
  const others = [...new Set([...related, ...found.inPlay])].filter((id) => id !== bean?.id);
  const seam: Seam = {
    anchor_bead: bean?.id ?? `handoff: ${slug}`,
    resolution: found.resolution,
    ...(others.length > 0 && { related: others }),
  };
  const facts = bean && (await factsOf(ledger, store, bean));
  if (facts && isClosed(facts.assumed.status))
    progress.warn(`${bean?.id} is ${facts.assumed.status}, so resuming will stop and ask`);
  const earlier = bean && (await loadHandoffs(ledger, bean.id)).at(-1)?.message.payload.handoff;
  const sources = [
    composed.fields,
    facts?.fields ?? {},
    inheritedFields(earlier, task.one_sentence),
    { references: facts?.references },
  ];
  const fields = mergeFields(sources, progress);
  const { state, ...kept } = await saveState(ledger, { branch: names[0], slug, dryRun: leaving.dryRun });
  const payload: HandoffPayload = { schema_version: 1, seam, task, state, ...fields };
  if (leaving.dryRun || bean === undefined || facts === undefined) return { ...finish(payload), event: null };
  const links = found.resolution === "minted" && others.length > 0 ? { discovered_from: others } : {};
  const event = await recordHandoff(
    ledger,
    { bean: bean.id, actor },
    { handoff: payload, summary, detail, slug, ...kept, assumed: facts.assumed, ...links },
  );
  const left = { ...finish(payload), event };
  if (leaving.push) return { ...left, failure: await send(ledger, left) };
  if (ledger.remote !== undefined) progress.say("The handoff is only on this machine until `baton sync`.");
  return left;
}

async function resolveSeam(
  { ledger, store, context }: { ledger: Ledger; store: Store; context: Invocation },
  { leaving, composed, names }: { leaving: HandoffOptions; composed: ComposedHandoff; names: readonly string[] },
): Promise<{ anchor: string | undefined; resolution: Seam["resolution"]; inPlay: string[] }> {
  const claimed = (await heldRelays(ledger)).map(({ id }) => id);
  const { beans } = readAllBeans(store);
  const { anchor, inPlay, reason } = detectSeam({ claimed, names, beans, prefix: store.prefix });
  if (leaving.bean !== undefined) return { anchor: leaving.bean, resolution: "explicit", inPlay };
  const resolution = anchor === undefined ? "minted" : "detected-spine";
  const title =
    anchor === undefined ? `handoff: ${composed.slug}` : beans.find(({ id }) => id === anchor)?.document.fields.title;
  const proposal = oneLine(`${anchor ?? "a new bean"}${title ? `, "${title}"` : ""} (${reason})`);
  const agreed =
    leaving.yes ||
    leaving.dryRun ||
    (context.json ? undefined : await context.confirm(`Anchor this handoff to ${proposal}?`));
  if (agreed) {
    if (leaving.yes || leaving.dryRun) context.progress.say(`The seam is ${proposal}.`);
    return { anchor, resolution, inPlay };
  }
  const again = [
    "baton",
    ...context.words.map((word) =>
      shellWord(redact(word, { personal: !word.includes("@") || word.includes(" ") }).text),
    ),
  ];
  again.splice(again.includes("--") ? again.indexOf("--") : again.length, 0, "--yes");
  const accept = `run \`${again.join(" ")}\`${leaving.piped ? " with the same text on stdin" : ""}`;
  throw stop(
    "SEAM_UNCONFIRMED",
    agreed === false
      ? "you did not confirm the seam, so nothing was written"
      : `the seam would be ${proposal}, and nothing is written until that is confirmed`,
    {
      hint: `to choose another, give its id before the sentence${agreed === false ? "" : `; to accept it, ${accept}`}`,
      facts: {
        proposal: {
          anchor_bead: anchor ?? null,
          title,
          resolution,
          related: inPlay.filter((id) => id !== anchor),
          reason,
        },
        command: again.join(" "),
      },
    },
  );
}

function mint(store: Store, { slug, task }: ComposedHandoff, context: Invocation): ReturnType<typeof createBean> {
  return createBean(
    store,
    {
      title: `handoff: ${slug}`,
      type: "task",
      status: "todo",
      body: `## Acceptance Criteria\n\n${listItem(task.one_sentence)}`,
    },
    context,
  );
}

async function send(ledger: Ledger, { path, payload }: HandoffResult): Promise<BatonError | undefined> {
  if (ledger.remote === undefined) ledger.context.progress.warn("there is no remote to push to");
  const facts = { path, payload };
  try {
    await withRemoteLock(ledger, (lock) => fetchLedger(lock).then(() => pushLedger(lock)));
    const checkpoint = payload.state?.checkpoint;
    return heldSnapshotsError(
      (await sendSnapshots(ledger, { allow: [], only: checkpoint ? [checkpoint] : [] })).held,
      facts,
    );
  } catch (error) {
    if (!isKind(error, "unreachable")) throw error;
    const hint = "the handoff is written, and `baton sync` sends it once the remote answers";
    return new BatonError(error.code, error.message, { kind: "unreachable", details: error.details, hint, facts });
  }
}
