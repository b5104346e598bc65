// The publication that changes an assigned bean's file and nothing else.

import type { CommittedBean } from "../../../beans/committed.ts";
import { editDocument } from "../../../beans/file/edit.ts";
import type { BeanFields } from "../../../beans/file/fields.ts";
import { isKind } from "../../../system/error.ts";
import { READY_TAG } from "../../contract/terms.ts";
import type { RelayEvent } from "../../rules/events.ts";
import { counted } from "../../rules/replay.ts";
import { followPublication } from "../after-publish.ts";
import { handedBean } from "../assigned-bean.ts";
import type { SyncedRelay } from "../open.ts";
import { onBranch } from "../open.ts";
import { withPostedLines } from "./bean-sections.ts";
import { type DecidePublication, type Publication, type PublishTarget, publish } from "./publish.ts";

export interface BeanChange {
  subject: string;
  event: RelayEvent | undefined;
  fields?: Partial<BeanFields>;
  /** Gets the body with any waiting lines already in it. */
  body?(body: string): string;
}

/** `decide` gets the relay as it stands at each try. */
export function republish<T>(
  synced: SyncedRelay & Pick<PublishTarget, "keepLocalBranch">,
  decide: (current: SyncedRelay) => ReturnType<DecidePublication<T>>,
): Promise<T> {
  return publish(synced, async (local) => decide(await onBranch(local, synced)));
}

export function revise(
  current: SyncedRelay,
  bean: CommittedBean,
  change: BeanChange,
): Publication & { bytes: Uint8Array } {
  const { subject, event, fields = {}, body = (text) => text } = change;
  const edit = {
    fields,
    body: body(withPostedLines(bean.document.body, [...counted(current), ...(event ? [event] : [])])),
  };
  const bytes = editDocument(bean.document, edit, current.ledger.context.now());
  const files = [{ path: bean.file.path, mode: bean.file.mode, content: bytes }];
  return { parent: bean.commit, files, subject, event, bytes };
}

export function withoutReadyTag(bean: CommittedBean): string[] {
  return bean.document.fields.tags.filter((tag) => tag !== READY_TAG);
}

/** Adds to the bean what was posted since it was last published. It is on the channel already, so this may fail. */
export async function publishPosted(synced: SyncedRelay, subject: string): Promise<boolean> {
  try {
    return await republish(synced, async (current) => {
      const bean = await handedBean(current);
      const { rerun } = current.ledger.context;
      if (withPostedLines(bean.document.body, counted(current)) !== bean.document.body) {
        rerun.note(subject, bean.commit);
        return { publication: revise(current, bean, { subject, event: undefined }), result: true };
      }
      // With no event there is nothing in the outbox to say that the local branch has yet to follow.
      if (rerun.recall(subject).length > 0)
        await followPublication(current.ledger, { branch: current.branch, commit: bean.commit });
      return { result: true };
    });
  } catch (error) {
    if (!isKind(error, "stop", "unreachable")) throw error;
    synced.ledger.context.progress.warn(error.message);
    return false;
  }
}
