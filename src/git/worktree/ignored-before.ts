// Files that were ignored before are nobody's work, whatever has since been done to the ignore rules or the index.
import { oneLine, shellWord } from "#system";
import { addedPaths, missingFrom, type NewHistory, newHistory } from "../new-history.ts";
import { changesBetween, resolveAll } from "../objects.ts";
import { remotesOf, tipRef } from "../remote/remote.ts";
import type { Repository } from "../repository.ts";
import { gitList } from "../run.ts";
import { fileIdentity, type IgnoreRecord, readIgnoreRecord, writeIgnoreRecord } from "./ignore-record.ts";
import { foldersOf, ignoredByRules } from "./ignore-rules.ts";
import { ISOLATED } from "./snapshot.ts";
import { currentBranch } from "./status.ts";

export interface IgnoreSurvey {
  /** Files that were ignored before, and that git would now take: they are untracked, or new in the index. */
  exposed: string[];
  /** Those of `exposed` that are in the index. */
  staged: string[];
  /** Files that were ignored before, and that unpublished commits add. */
  committed: string[];
  /** Those commits. */
  commits: string[];
  /** The untracked repositories in the working tree, each with a slash at its end. */
  nested: string[];
  /** Set if the caller has warned of the exposed files. */
  isReported?: boolean;
  /** The recorded file or folder that `path` is, or is in. */
  entryOf(path: string): string | undefined;
}

export interface SurveyOptions {
  /** More commits whose ignore rules count. */
  rulesOf?: readonly string[];
  /** The run that is at work here, and the commit up to which its files are settled. */
  run?: { id: string; since: string } | undefined;
}

const UNIGNORE = "baton.unignore";
const NAMES_SHOWN = 5;
/** A missing file is remembered because it may come back, as from a stash. */
const MAX_ENTRIES_NOT_SEEN = 100_000;

/** Finds the files that were ignored before, and adds what is ignored now to this working tree's record. */
export async function surveyIgnored(
  repository: Repository,
  { rulesOf = [], run }: SurveyOptions = {},
): Promise<IgnoreSurvey> {
  const record = readIgnoreRecord(repository);
  const [{ ignored, untracked, added, nested }, history, remoteTips, sinceStep] = await Promise.all([
    listUncommitted(repository),
    newHistory(repository, "HEAD", [...publishedRefs(repository), ...(run ? [run.since] : [])]),
    remoteBranchTips(repository),
    run ? changesBetween(repository, run.since, "HEAD") : [],
  ]);
  const { isRecorded, isSameFile } = recognise(repository, record);
  const inHistory = [...history.added.values()].flat();
  const unsettled = await missingFrom(
    repository,
    [...history.bases, ...(run ? [run.since] : [])],
    [...untracked, ...added, ...inHistory],
  );
  // An agent may have pushed the file itself. That cannot be undone, but stopping its run must not delete the file.
  const pushed = addedPaths(sinceStep).filter(isSameFile);
  const candidates = withoutUnignored(repository, [...unsettled, ...pushed]);
  // A record that has been kept throughout a run is complete, so any other new file is one that the run made.
  const doubtful = run && record.run?.id === run.id ? [] : candidates.filter((path) => !record.admitted.has(path));
  const byRules = await ignoredByRules(repository, doubtful, {
    commits: ["HEAD", ...history.bases, ...history.beforeRuleChanges, ...remoteTips, ...rulesOf],
    visible: new Set(untracked),
  });
  const found = new Set(candidates.filter((path) => byRules.has(path) || isRecorded(path)));
  const work = run ? candidates.filter((path) => !found.has(path)) : [];
  const updated = await updateRecord(repository, record, { ignored, found, work, settled: run ? [] : history.bases });
  const isFound = (path: string): boolean => found.has(path);
  return {
    exposed: [...untracked, ...added].filter(isFound),
    staged: added.filter(isFound),
    committed: [...new Set([...inHistory, ...pushed])].filter(isFound),
    commits: [...history.added].flatMap(([commit, paths]) => (paths.some(isFound) ? commit : [])),
    nested,
    entryOf: (path) => entryOf(updated.ignored, path),
  };
}

/** Adds what is ignored now to this working tree's record. Unlike a survey, it reads no history. */
export async function recordIgnored(repository: Repository): Promise<void> {
  const { ignored } = await listUncommitted(repository);
  await updateRecord(repository, readIgnoreRecord(repository), { ignored, found: new Set(), work: [], settled: [] });
}

/** Call it after a survey. From then on, a new file that the record lacks is the run's own. */
export function keepRecordFor(repository: Repository, id: string, { nested }: Pick<IgnoreSurvey, "nested">): void {
  const record = readIgnoreRecord(repository);
  if (record.run?.id !== id) writeIgnoreRecord(repository, { ...record, run: { id, nested } });
}

/** The files that are or were ignored, and that are added by the history of `commit` which `known` does not reach. */
export async function ignoredFilesAdded(
  repository: Repository,
  commit: string,
  known: readonly string[],
): Promise<string[]> {
  const record = readIgnoreRecord(repository);
  const history = await newHistory(repository, commit, known);
  const added = await missingFrom(repository, history.bases, [...history.added.values()].flat());
  const candidates = withoutUnignored(repository, added).filter((path) => !record.admitted.has(path));
  const commits = [...history.bases, ...history.beforeRuleChanges];
  const byRules = await ignoredByRules(repository, candidates, { commits, visible: new Set() });
  const found = candidates.filter((path) => byRules.has(path) || entryOf(record.ignored, path) !== undefined);
  if (found.length === 0 || history.bases.length > 0) return found;
  // A commit with no parent, such as a review's base, adds every file, also the ignored ones that have long been tracked.
  return missingFrom(repository, (await newHistory(repository, "HEAD", known)).bases, found);
}

/** The warning that `paths` are left out, with the command that lets them in. */
export function describeIgnored({ entryOf }: IgnoreSurvey, paths: readonly string[]): string {
  const names = [...new Set(paths.map((path) => entryOf(path) ?? path))];
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "";
  const list = `${names.slice(0, NAMES_SHOWN).map(oneLine).join(", ")}${more}`;
  const [were, one] =
    names.length === 1 ? ["was ignored before, so it is", "it"] : ["were ignored before, so they are", "one"];
  return `${list} ${were} left out; if ${one} is part of the work, name it or its folder as in \`${unignoreCommand(names[0] ?? "")}\``;
}

function unignoreCommand(path: string): string {
  return `git config --add ${UNIGNORE} ${shellWord(path)}`;
}

function withoutUnignored({ gitConfig }: Repository, paths: readonly string[]): string[] {
  const named = new Set(gitConfig.flatMap(({ key, value }) => (key === UNIGNORE ? value.replace(/\/*$/, "/") : [])));
  return paths.filter((path) => !foldersOf(`${path}/`).some((name) => named.has(name)));
}

async function listUncommitted(
  repository: Repository,
): Promise<Record<"ignored" | "untracked" | "added" | "nested", string[]>> {
  // `matching` names a folder only where a rule ignores the folder itself, and does not look inside it.
  const flags = ["--no-renames", "--ignored=matching", "--untracked-files=all", "--ignore-submodules=dirty"];
  const records = await gitList(repository, ["status", "--porcelain", "-z", ...flags], ISOLATED);
  const paths = (code: RegExp): string[] => records.flatMap((record) => (code.test(record) ? record.slice(3) : []));
  return {
    ignored: paths(/^!!/),
    untracked: paths(/^\?\?.*[^/]$/s),
    nested: paths(/^\?\?.*\/$/s),
    added: paths(/^(?:A|.A)/),
  };
}

function publishedRefs(repository: Repository): string[] {
  return remotesOf(repository).length > 0 ? ["--remotes"] : ["HEAD"];
}

async function remoteBranchTips(repository: Repository): Promise<string[]> {
  const branch = await currentBranch(repository);
  const refs = branch === undefined ? [] : remotesOf(repository).map((remote) => tipRef(remote, branch));
  return (await resolveAll(repository, refs)).filter((tip) => tip !== undefined);
}

/** The outermost recorded folder that `path` is in, or else its own entry. */
function entryOf(entries: ReadonlyMap<string, unknown>, path: string): string | undefined {
  return [...foldersOf(`${path}/`), path].find((name) => entries.has(name));
}

/** A recorded file is known by its path, and after it or its folder was renamed, by its identity. */
function recognise(
  repository: Repository,
  { ignored, admitted }: IgnoreRecord,
): Record<"isRecorded" | "isSameFile", (path: string) => boolean> {
  const identities = new Set(ignored.values());
  identities.delete("");
  const answers = new Map<string, boolean>();
  function hasRecordedIdentity(name: string): boolean {
    if (!answers.has(name)) answers.set(name, identities.size > 0 && identities.has(fileIdentity(repository, name)));
    return answers.get(name) === true;
  }
  const isSameFile = (path: string): boolean =>
    hasRecordedIdentity(path) || (!admitted.has(path) && foldersOf(path).some(hasRecordedIdentity));
  return {
    isSameFile,
    isRecorded: (path) => (!admitted.has(path) && entryOf(ignored, path) !== undefined) || isSameFile(path),
  };
}

interface SurveyFindings {
  ignored: readonly string[];
  found: ReadonlySet<string>;
  /** The new files that a run made. */
  work: readonly string[];
  /** Published commits. What they have is no longer private, and is forgotten. */
  settled: NewHistory["bases"];
}

async function updateRecord(
  repository: Repository,
  record: IgnoreRecord,
  { ignored, found, work, settled }: SurveyFindings,
): Promise<IgnoreRecord> {
  const seen = new Map(ignored.map((path) => [path, fileIdentity(repository, path)]));
  const notSeen = [...record.ignored].filter(([path]) => !seen.has(path)).slice(-MAX_ENTRIES_NOT_SEEN);
  const names = notSeen.map(([path]) => path.replace(/\/$/, ""));
  const kept = new Set(await missingFrom(repository, settled, names));
  const entries = new Map([...notSeen.filter((_, index) => kept.has(names[index] ?? "")), ...seen]);
  for (const path of found)
    if ((entryOf(entries, path) ?? path) === path) entries.set(path, fileIdentity(repository, path));
  const admitted = [...record.admitted, ...work].filter((path) => !found.has(path) && !entryOf(seen, path));
  const updated = { ...record, ignored: entries, admitted: new Set(admitted) };
  writeIgnoreRecord(repository, updated);
  return updated;
}
