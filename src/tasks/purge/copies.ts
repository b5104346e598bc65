// Finding the other places that still have what was purged. A purge rewrites no branch and edits no comment.

import {
  changesBetween,
  emptyTree,
  fetchIfServed,
  gitList,
  gitOrUndefined,
  hasCommit,
  isRefName,
  LOG,
  resolve,
  resolveEach,
  shortId,
  shortRef,
} from "#git";
import { loadAutosaves } from "#handoff";
import {
  deleteSpentInboxes,
  fetchLedger,
  inboxesWithEvent,
  type Ledger,
  localSnapshots,
  packEvent,
  purgedSnapshots,
  type RemoteLock,
  readAll,
  readSubject,
  type StoredEvent,
  shortEventId,
  snapshotRef,
  TOMBSTONE_KIND,
} from "#ledger";
import { openRun, RUN_STREAM } from "#runs";
import { plural } from "#system";
import { type RemovedTexts, searchPhrases } from "./texts.ts";

export interface RemainingCopy {
  kind: "event" | "trailer" | "commit" | "file" | "snapshot" | "branch" | "thread" | "inbox";
  /** An event's or a commit's id, a branch, an inbox's ref, or a URL. */
  where: string;
  description: string;
}

const MAX_OF_A_KIND = 20;

export async function copiesOfEvent(
  lock: RemoteLock,
  event: StoredEvent,
  texts: RemovedTexts,
): Promise<RemainingCopy[]> {
  const { ledger } = lock;
  const snapshots = await fetchWorkOf(lock, [event.subject]);
  const events = (await readAll(ledger)).filter(({ subject }) => !subject.startsWith(`${TOMBSTONE_KIND}:`));
  // The start of the packed event has its actor, its time and its nonce.
  const trailers = await commitsSaying(ledger, event.purged ? [] : [packEvent(event).slice(0, 200)]);
  const found = new Map<string, RemainingCopy & { keys: string[] }>();
  for (const [key, values] of texts) {
    const phrases = searchPhrases(values, event.subject);
    if (phrases.length === 0) continue;
    function add(kind: RemainingCopy["kind"], where: string, description: string): void {
      found.getOrInsert(description, { kind, where, description, keys: [] }).keys.push(key);
    }
    for (const commit of await commitsSaying(ledger, phrases))
      add("commit", commit, `the message of commit ${shortId(commit)}`);
    for (const [path, commit] of await filesThatHad(ledger, event, phrases))
      add("file", commit, `${path}, since commit ${shortId(commit)},`);
    const quoted = phrases.map((phrase) => JSON.stringify(phrase).slice(1, -1));
    for (const { id, type, subject } of eventsSaying(events, quoted).slice(0, MAX_OF_A_KIND))
      add("event", id, `event ${shortEventId(id)} (${type} of ${subject})`);
    for (const commit of await snapshotsSaying(ledger, snapshots, phrases))
      add("snapshot", commit, `snapshot ${commit.slice(0, 12)}`);
  }
  return [
    ...trailers.map((where) => ({
      kind: "trailer" as const,
      where,
      description: `the trailer of commit ${shortId(where)} has the whole event`,
    })),
    ...[...found.values()].map(({ keys, ...copy }) => ({
      ...copy,
      description: `${copy.description} has its ${keys.join(", ")}`,
    })),
  ];
}

/** Deletes the inboxes that have the event, and returns those that stay. */
export async function copiesInInboxes(lock: RemoteLock, event: StoredEvent): Promise<RemainingCopy[]> {
  await deleteSpentInboxes(lock);
  // That gives up quietly if the remote does not answer. A purge must not take that to mean that none is left.
  await fetchLedger(lock);
  return inboxesWithEvent(lock.ledger, event).map((where) => ({
    kind: "inbox",
    where,
    description: `${where} on the remote has the whole event`,
  }));
}

/** The other snapshots and the branches that have one of the files which this snapshot added or changed. */
export async function copiesOfSnapshot(lock: RemoteLock, snapshot: string): Promise<RemainingCopy[]> {
  const { ledger } = lock;
  const { repository } = ledger;
  const base = await baseOfSnapshot(ledger, snapshot);
  // A second parent holds the index, or a review's target.
  const trees = [snapshot, (await resolve(repository, `${snapshot}^2`)) ?? snapshot];
  const changes = await Promise.all(trees.map((each) => changesBetween(repository, base, each)));
  const files = changes.flat().filter(({ after }) => after !== undefined);
  const subjects = eventsSaying(await readAll(ledger), [snapshot]).map(({ subject }) => subject);
  const others = await fetchWorkOf(lock, subjects);
  const tips = await gitList(repository, ["for-each-ref", "--format=%(refname)", "refs/heads/", "refs/remotes/"]);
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

/** What a snapshot's files are a change to: its first parent, unless that only holds the index of a new repository. */
async function baseOfSnapshot({ repository }: Ledger, snapshot: string): Promise<string> {
  const subject = await gitOrUndefined(repository, [...LOG, "-1", "--format=%s", `${snapshot}^`, "--"]);
  return !subject || subject.startsWith("The index of: ") ? emptyTree(repository) : `${snapshot}^`;
}

/**
 * Fetches the branches and snapshots that the events of these subjects name, since the owner who purges has seldom done
 * the work. Returns every snapshot that is now here, and is not purged.
 */
async function fetchWorkOf(lock: RemoteLock, subjects: readonly string[]): Promise<string[]> {
  const { ledger } = lock;
  const { repository, remote } = ledger;
  const snapshots = new Set(await localSnapshots(ledger));
  for (const { commit } of await loadAutosaves(repository)) snapshots.add(commit);
  const purged = await purgedSnapshots(ledger);
  for (const subject of new Set(subjects)) {
    const payloads = JSON.stringify((await readSubject(ledger, subject)).map(({ payload }) => payload));
    const branches: string[] = payloads.match(/(?<="branch":")[^"]+/g) ?? [];
    if (subject.startsWith(RUN_STREAM.subject("")))
      branches.push((await openRun(ledger, RUN_STREAM.nameIn(subject))).run.branch);
    await fetchLedger(lock, branches.filter(isRefName));
    for (const commit of new Set(payloads.match(/(?<="(?:snapshot|checkpoint)":")[0-9a-f]+/g))) {
      if (remote && !purged.has(commit) && !(await hasCommit(repository, commit)))
        await fetchIfServed(repository, remote, { wanted: snapshotRef(ledger, commit) });
      if (await hasCommit(repository, commit)) snapshots.add(commit);
    }
  }
  return [...snapshots].filter((commit) => !purged.has(commit));
}

function eventsSaying(events: readonly StoredEvent[], phrases: readonly string[]): StoredEvent[] {
  return events.filter(({ payload }) => {
    const text = JSON.stringify(payload);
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

/** Searches each snapshot's message, and the lines that it adds to its commit. */
async function snapshotsSaying(
  ledger: Ledger,
  snapshots: readonly string[],
  phrases: readonly string[],
): Promise<string[]> {
  const found = [];
  for (const commit of snapshots) {
    const args = [
      "diff-tree",
      "-p",
      "-U0",
      "--no-ext-diff",
      "--no-textconv",
      await baseOfSnapshot(ledger, commit),
      commit,
    ];
    const added = (await gitOrUndefined(ledger.repository, args))?.match(/^\+.*/gm) ?? [];
    const text = [await gitOrUndefined(ledger.repository, ["cat-file", "commit", commit]), ...added].join("\n");
    if (phrases.some((phrase) => text.includes(phrase))) found.push(commit);
  }
  return found.slice(0, MAX_OF_A_KIND);
}
