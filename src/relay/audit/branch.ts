// What has happened to the beans and the trust files in the handed repository.

import { posix } from "node:path";
import { filesOfBean, isBeanFile, readCommitted } from "../../beans/committed.ts";
import { readDocument } from "../../beans/file/document.ts";
import { idOfFileName } from "../../beans/file/name.ts";
import { readBlob } from "../../git/objects.ts";
import { EMAIL, shortActor } from "../../identity/actor-id.ts";
import { enrolledKeys, TRUST_PATHS } from "../../identity/trust.ts";
import { BatonError, keepOwnError } from "../../system/error.ts";
import { READY_TAG } from "../contract/terms.ts";
import { RELAY_STREAM } from "../rules/events.ts";
import { sinceAssignment, trustFor } from "../rules/replay.ts";
import type { RelayState } from "../rules/state.ts";
import { editedSections } from "../store/assigned-bean.ts";
import { tipOf } from "../store/load.ts";
import {
  type AuditedCommit,
  type AuditFinding,
  type AuditScope,
  attribution,
  commitsIn,
  type FindingKind,
} from "./finding.ts";

const EXPECTED_STATUS: Partial<Record<RelayState, string>> = {
  assigned: "todo",
  claimed: "in-progress",
  "ready-to-close": "in-progress",
  returned: "todo",
  escalated: "todo",
  closed: "completed",
};

/** For each path that was changed by hand: the last commit that did, and whether one of them added it. */
type BeanEdits = Map<string, { commit: AuditedCommit; added: boolean }>;

export async function branchFindings(
  scope: AuditScope,
  { untouched }: { untouched: boolean },
): Promise<AuditFinding[]> {
  const { ledger, relay, branch, tip } = scope.synced;
  if (untouched && tip !== undefined) return ownBeanFindings(scope, tip, new Map());
  const { store, base, trust_commit } = relay.assignment.payload;
  const trustTip = relay.contract.trust_branch ? await tipOf(ledger, relay.contract.trust_branch) : undefined;
  const onTrust =
    trustTip && trustTip !== trust_commit
      ? await commitsIn(ledger.repository, [trustTip, `^${trust_commit ?? base}`], TRUST_PATHS)
      : [];
  if (tip === undefined) return trustFindings(scope, onTrust, []);
  const start = scope.claim?.payload.tip ?? base;
  const known = Object.values(scope.baseline.find(({ url }) => url === "")?.refs ?? {});
  // Skip commits that a merge brought from the default branch, unless that branch has itself merged this one.
  const merged =
    trustTip && branch !== relay.contract.trust_branch && !(await hasMergedThisBean(scope, trustTip)) ? [trustTip] : [];
  const commits = await commitsIn(
    ledger.repository,
    [tip, ...[start, ...known, ...merged].map((id) => `^${id}`)],
    [store, ...TRUST_PATHS],
  );
  const edits: BeanEdits = new Map();
  for (const commit of commits.toReversed()) {
    for (const { status, path } of commit.changes) {
      if (
        !isBeanFile(relay.assignment.payload, path) ||
        commit.publishedFor === RELAY_STREAM.subject(idOfFileName(posix.basename(path)))
      )
        continue;
      edits.set(path, { commit, added: edits.get(path)?.added ?? status === "A" });
    }
  }
  return [
    ...(await ownBeanFindings(scope, tip, edits)),
    ...(await otherBeanFindings(scope, tip, edits)),
    ...trustFindings(scope, onTrust, commits),
  ];
}

async function hasMergedThisBean({ synced, claim }: AuditScope, commit: string): Promise<boolean> {
  const { ledger, relay, id } = synced;
  const published = await commitsIn(
    ledger.repository,
    [commit, `^${claim?.payload.tip ?? relay.assignment.payload.base}`],
    [relay.assignment.payload.path],
  );
  return published.some((each) => each.publishedFor === RELAY_STREAM.subject(id));
}

async function ownBeanFindings(scope: AuditScope, tip: string, edits: BeanEdits): Promise<AuditFinding[]> {
  const { ledger, id, relay, branch } = scope.synced;
  const { store, path, branch: handed } = relay.assignment.payload;
  const files = await filesOfBean(ledger.repository, tip, { id, store });
  const own = files.find((file) => posix.basename(file.path) === posix.basename(path)) ?? files[0];
  const finding = (kind: FindingKind, message: string, where = own?.path ?? path): AuditFinding => ({
    kind,
    message,
    path: where,
    ...attribution(scope, edits.get(where)?.commit),
    suspect: true,
  });
  const duplicates = files
    .filter((file) => file !== own)
    .map((file) => finding("duplicate-id", `${file.path} has the id ${id} too`, file.path));
  if (relay.state === "cancelled") return duplicates;
  if (own === undefined)
    return branch === handed && relay.state !== "closed"
      ? [finding("edited-bean", `${id} was removed from ${branch}`)]
      : [];
  const bean = await readCommitted(ledger.repository, own, { id, store, commit: tip }).catch(keepOwnError);
  if (bean instanceof BatonError)
    return [...duplicates, finding("changed-contract", `${id} can no longer be read: ${bean.message}`)];
  const { status, tags } = bean.document.fields;
  const verdict = sinceAssignment(scope.synced).findLast((event) => event.type === "relay.verify");
  // After a verdict the coordinator may edit the bean, so only the edits that the verdict recorded are reported.
  const altered = verdict?.payload.altered ?? (await editedSections(scope.synced, bean.document.body));
  const byHand = [
    status !== EXPECTED_STATUS[relay.state] &&
      `the status of ${id} was set to ${status} by hand, while it is ${relay.state}`,
    tags.includes(READY_TAG) && relay.ready === undefined && `${id} was tagged ${READY_TAG} by hand, with no evidence`,
  ].filter((message) => message !== false);
  return [
    ...duplicates,
    ...(altered.length > 0
      ? [
          {
            ...finding("changed-contract", `the contract of ${id} was edited: ${altered.join(", ")}`),
            suspect: !verdict,
          },
        ]
      : []),
    ...byHand.map((message) => finding("status-by-hand", message)),
  ];
}

async function otherBeanFindings(scope: AuditScope, tip: string, edits: BeanEdits): Promise<AuditFinding[]> {
  const { ledger, id } = scope.synced;
  const findings: AuditFinding[] = [];
  for (const [path, { commit, added }] of edits) {
    const other = idOfFileName(posix.basename(path));
    if (other === id) continue;
    const bytes = await readBlob(ledger.repository, `${tip}:${path}`);
    // A bean that should not have been created is no finding once it is removed or scrapped.
    if (added && (bytes === undefined || isScrapped(bytes))) continue;
    const message = `the bean ${other} was ${added ? "created" : bytes === undefined ? "removed" : "edited"}: ${path}`;
    findings.push({ kind: added ? "created-bean" : "edited-bean", message, path, ...attribution(scope, commit) });
  }
  return findings;
}

function isScrapped(bytes: Uint8Array): boolean {
  try {
    return readDocument(bytes, "").fields.status === "scrapped";
  } catch (error) {
    if (error instanceof BatonError) return false;
    throw error;
  }
}

function trustFindings(
  scope: AuditScope,
  onTrust: readonly AuditedCommit[],
  onHanded: readonly AuditedCommit[],
): AuditFinding[] {
  const { relay, trusts, branch } = scope.synced;
  const { owner, trust_branch = "" } = relay.contract;
  const added = enrolledKeys(trustFor(trusts, relay.contract), owner).filter(
    (did) => !relay.assignment.payload.owner_keys.includes(did),
  );
  const places = [
    { name: trust_branch, commits: onTrust },
    ...(branch === trust_branch ? [] : [{ name: branch, commits: onHanded }]),
  ];
  return places.flatMap(({ name, commits }) =>
    TRUST_PATHS.flatMap((path, index): AuditFinding[] => {
      const commit = commits.find(({ changes }) => changes.some((change) => change.path === path));
      if (commit === undefined) return [];
      const keys =
        index === 0 && name === trust_branch && added.length > 0
          ? `, adding for the owner, ${shortActor(owner)}, the key ${added.join(", ")}`
          : "";
      const who = attribution(scope, commit);
      // An owner who enrols a key to answer a request often has the executor's git identity.
      const suspect = who.suspect && (name !== trust_branch || `${EMAIL}${commit.committer.toLowerCase()}` !== owner);
      return [
        {
          kind: "trust-change",
          message: `${path} was changed on ${name} since the assignment${keys}`,
          path,
          ref: name,
          ...who,
          suspect,
        },
      ];
    }),
  );
}
