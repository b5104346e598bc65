// Uploading LFS objects before the ref that needs them. The pre-push hook of git-lfs may be missing, or skipped.
import { BatonError, redact } from "#system";
import { chooseRemote, listRemote, type Remote, requireNetwork } from "../remote/remote.ts";
import type { Repository } from "../repository.ts";
import { gitErrorLines } from "../run.ts";
import { lfsConfigOf, missingLfsError } from "./fetch.ts";
import { lfsVersion, nameLfsFiles } from "./filter.ts";
import { distinctLfsPointers, lfsPointersAt, lfsPointersSince, usesLfs } from "./pointers.ts";
import { configuredName, download, upload } from "./server.ts";
import { hasLfsObject, lackingIn, lfsStoreOf } from "./store.ts";

/** Throws unless the server then has all that `commit` adds to the remote's branches and to the revisions in `known`. */
export async function pushLfsObjects(
  repository: Repository,
  remote: Remote,
  { commit, known }: { commit: string; known: readonly string[] },
): Promise<void> {
  if (!(await usesLfs(repository, [commit]))) return;
  const name = configuredName(repository, remote);
  // A remote that is given by its URL has no remote-tracking refs to say what it has.
  const published =
    name === undefined ? (await listRemote(repository, remote, ["refs/heads/*"])).refs.values() : [`--remotes=${name}`];
  const [store, lfsConfig, added, current] = await Promise.all([
    lfsStoreOf(repository),
    lfsConfigOf(repository, commit),
    lfsPointersSince(repository, [commit], [...known, ...published]),
    lfsPointersAt(repository, [commit]),
  ]);
  // A plain `git push` without the hook sends only pointers, so the server is offered the commit's older files too.
  const held = current.filter((pointer) => hasLfsObject(store, pointer));
  const pointers = distinctLfsPointers([...held, ...added]);
  if (pointers.length === 0 || (added.length === 0 && !(await lfsVersion(repository)))) return;
  requireNetwork(repository, remote.url);

  // A commit may name an object that this clone never fetched. Only a download shows that a server has it.
  const home = await chooseRemote(repository);
  const isOwnProject = name !== undefined && home !== undefined && home.name !== name;
  for (const source of isOwnProject ? [remote, home] : [remote]) {
    const lacking = lackingIn(store, added);
    if (lacking.length > 0) await download(repository, { remote: source, store, lfsConfig, pointers: lacking });
  }
  const missing = lackingIn(store, added);
  if (missing.length > 0) {
    const message = `the LFS content of ${nameLfsFiles(missing)} is not in this clone, and the server did not give it`;
    throw missingLfsError(message, missing, {
      kind: "stop",
      hint: "if the working tree still has that content, `git add --renormalize FILE` stores it again",
    });
  }

  const failure = await upload(repository, { remote, store, lfsConfig, pointers });
  if (failure === undefined) return;
  throw new BatonError("PUSH_REFUSED", `the LFS server of ${redact(remote.url).text} did not take the LFS content`, {
    kind: "unreachable",
    details: gitErrorLines(failure),
    hint: "put right what git-lfs reports, and run the command again",
  });
}
