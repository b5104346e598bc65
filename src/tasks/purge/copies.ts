// Finding the other places that still have what was purged. A purge rewrites no branch and edits no comment.

import {
  changesBetween,
  emptyTree,
  fetchIfServed,
  gitList,
  gitOrUndefined,
  hasCommit,
  LOG,
  resolveEach,
  shortId,
  shortRef,
} from "#git";
import {
  type Ledger,
  localSnapshots,
  packEvent,
  readAll,
  readSnapshot,
  type StoredEvent,
  shortEventId,
  snapshotRef,
  TOMBSTONE_KIND,
} from "#ledger";
import { plural } from "#system";
import { searchPhrases } from "./texts.ts";

export interface RemainingCopy {
  kind: "event" | "trailer" | "commit" | "file" | "snapshot" | "branch" | "thread";
  /** An event's or a commit's id, a branch, or a URL. */
  where: string;
  description: string;
}

const MAX_OF_A_KIND = 20;

export async function copiesOfEvent(
  ledger: Ledger,
  event: StoredEvent,
  texts: readonly string[],
): Promise<RemainingCopy[]> {
  const phrases = searchPhrases(texts, event.subject);
  const copies: RemainingCopy[] = [];
  // The start of the packed event has its actor, its time and its nonce.
  const trailer = event.purged ? [] : [packEvent(event).slice(0, 200)];
  for (const commit of await commitsSaying(ledger, trailer))
    copies.push({
      kind: "trailer",
      where: commit,
      description: `the trailer of commit ${shortId(commit)} carries the event`,
    });
  if (phrases.length === 0) return copies;
  for (const commit of await commitsSaying(ledger, phrases))
    copies.push({ kind: "commit", where: commit, description: `the message of commit ${shortId(commit)}` });
  for (const [path, commit] of await filesThatHad(ledger, event, phrases))
    copies.push({ kind: "file", where: commit, description: `${path}, since commit ${shortId(commit)}` });
  const quoted = phrases.map((phrase) => JSON.stringify(phrase).slice(1, -1));
  for (const { id, type, subject } of (await eventsSaying(ledger, quoted)).slice(0, MAX_OF_A_KIND))
    copies.push({ kind: "event", where: id, description: `event ${shortEventId(id)} (${type} of ${subject})` });
  for (const commit of await snapshotsSaying(ledger, phrases))
    copies.push({ kind: "snapshot", where: commit, description: `a file of snapshot ${commit.slice(0, 12)}` });
  return copies;
}

/** The other snapshots and the branches that have one of the files which this snapshot added or changed. */
export async function copiesOfSnapshot(ledger: Ledger, snapshot: string): Promise<RemainingCopy[]> {
  const { repository } = ledger;
  const { head, tree, indexTree } = await readSnapshot(ledger, snapshot);
  const base = head ?? (await emptyTree(repository));
  const changes = await Promise.all([tree, indexTree].map((each) => changesBetween(repository, base, each)));
  const files = changes.flat().filter(({ after }) => after !== undefined);
  const tips = await gitList(repository, ["for-each-ref", "--format=%(refname)", "refs/heads/", "refs/remotes/"]);
  const others = [...new Set([...(await localSnapshots(ledger)), ...(await fetchRelatedSnapshots(ledger, snapshot))])];
  const copies: RemainingCopy[] = [];
  for (const name of [...others, ...tips].filter((each) => !each.endsWith(snapshot) && !each.endsWith("/HEAD"))) {
    const ids = await resolveEach(repository, files, ({ path }) => `${name}:${path}`);
    const same = [...new Set(files.flatMap(({ path, after }, index) => (ids[index] === after ? path : [])))];
    if (same.length === 0) continue;
    const where = shortRef(name).replace(/^refs\/remotes\//, "");
    const kind = others.includes(name) ? "snapshot" : "branch";
    const more = same.length > 3 ? ` and ${plural(same.length - 3, "more file")}` : "";
    const description = `${kind} ${kind === "branch" ? where : where.slice(0, 12)} has the same ${same.slice(0, 3).join(", ")}${more}`;
    copies.push({ kind, where, description });
  }
  return copies;
}

/** The snapshots of the same handoff, review or run. They usually share most of their files. */
async function fetchRelatedSnapshots(ledger: Ledger, snapshot: string): Promise<string[]> {
  const { repository, remote } = ledger;
  const subjects = new Set((await eventsSaying(ledger, [snapshot])).map(({ subject }) => subject));
  const payloads = (await readAll(ledger)).flatMap(({ subject, payload }) => (subjects.has(subject) ? payload : []));
  const named = new Set(JSON.stringify(payloads).match(/(?<="(?:snapshot|checkpoint)":")[0-9a-f]+/g));
  const found = [];
  for (const commit of named) {
    const isHere = (): Promise<boolean> => hasCommit(repository, commit);
    if (remote && !(await isHere())) await fetchIfServed(repository, remote, { wanted: snapshotRef(ledger, commit) });
    if (await isHere()) found.push(commit);
  }
  const purged = await eventsSaying(ledger, [...named], TOMBSTONE_KIND);
  return found.filter((commit) => !purged.some(({ payload }) => payload.snapshot === commit));
}

async function eventsSaying(ledger: Ledger, phrases: readonly string[], kind?: string): Promise<StoredEvent[]> {
  return (await readAll(ledger, kind)).filter(({ payload, subject }) => {
    const text = kind === undefined && subject.startsWith(`${TOMBSTONE_KIND}:`) ? "" : JSON.stringify(payload);
    return phrases.some((phrase) => text.includes(phrase));
  });
}

function branchRevisions({ prefix }: Ledger): string[] {
  const own = shortRef(prefix);
  return [`--exclude=${own}*`, "--branches", `--exclude=*/${own}*`, "--remotes"];
}

async function commitsSaying(ledger: Ledger, phrases: readonly string[]): Promise<string[]> {
  if (phrases.length === 0) return [];
  const filter = ["--fixed-strings", ...phrases.map((phrase) => `--grep=${phrase}`), `--max-count=${MAX_OF_A_KIND}`];
  return gitList(ledger.repository, [...LOG, "--format=%H", ...filter, ...branchRevisions(ledger), "--"]);
}

/** The files that are named after the event's subject, as a bean is, each with the first commit that put a text there. */
async function filesThatHad(
  ledger: Ledger,
  { subject }: StoredEvent,
  phrases: readonly string[],
): Promise<Map<string, string>> {
  const name = subject.slice(subject.indexOf(":") + 1).replace(/[*?[\\]/g, "?");
  const pattern = phrases.map((phrase) => phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  const search = ["--format=%x01%H", "--name-only", "-z", "--no-renames", "--no-textconv", `-G${pattern}`];
  const args = [...LOG, ...search, ...branchRevisions(ledger), "--", `:(top)*${name}*`];
  const commits = ((await gitOrUndefined(ledger.repository, args)) ?? "").split("\x01").slice(1);
  return new Map(
    commits.flatMap((record) => {
      const [commit = "", ...paths] = record.split(/\0\n?/).filter(Boolean);
      return paths.map((path) => [path, commit] as const);
    }),
  );
}

/** Only the files that a snapshot adds to its commit are searched. */
async function snapshotsSaying(ledger: Ledger, phrases: readonly string[]): Promise<string[]> {
  const found = [];
  for (const commit of await localSnapshots(ledger)) {
    const args = ["diff-tree", "-p", "-U0", "--no-ext-diff", "--no-textconv", `${commit}^`, commit];
    const added = (await gitOrUndefined(ledger.repository, args))?.match(/^\+.*/gm)?.join("\n") ?? "";
    if (phrases.some((phrase) => added.includes(phrase))) found.push(commit);
  }
  return found.slice(0, MAX_OF_A_KIND);
}
