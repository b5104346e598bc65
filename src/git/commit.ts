import { BatonError } from "#system";
import { type ConfiguredPlace, gitSetting, isSwitchedOn } from "./repository.ts";
import { git, gitErrorLines, tryGit } from "./run.ts";

/** With their trees, these stay under `fastimport.unpackLimit`, which is 100 objects by default. */
const FEW_FILES = 8;

export type FileToCommit = { path: string; mode?: string } & (
  | { content: string | Uint8Array }
  | { id: string }
  | { deleted: true }
);

export interface CommitPlan {
  /** The commit has the first parent's tree, with `files` laid over it. */
  parents: readonly string[];
  files: readonly FileToCommit[];
  message: string;
  /** Set if the commit is for a branch, where the user's `commit.gpgsign` applies. */
  onBranch?: boolean;
  /** Leaves the new objects uncompressed until git packs them. A large tree is slow to compress, and shrinks by under half. */
  uncompressed?: boolean | undefined;
  /** By default, the committer. */
  author?: { name: string; email: string };
}

/** Writes a commit without the index, the working tree, a hook or a ref, and returns its id. */
export async function writeCommit(repository: ConfiguredPlace, plan: CommitPlan): Promise<string> {
  const commit = await importCommit(repository, plan);
  // fast-import cannot sign.
  return mustSign(repository, plan) ? commitTree(repository, `${commit}^{tree}`, plan) : commit;
}

function importCommit(repository: ConfiguredPlace, plan: CommitPlan): Promise<string> {
  const { parents, files, message, author } = plan;
  const { name, email } = committer(repository);
  const seconds = Math.floor(repository.context.now().getTime() / 1000);
  // fast-import rewrites only the trees on the way to a changed file, so the cost does not grow with the tree.
  const stream = [
    "commit refs/baton-unused\nmark :1\n",
    author ? `author ${withoutBrackets(author.name)} <${withoutBrackets(author.email)}> ${seconds} +0000\n` : "",
    `committer ${name} <${email}> ${seconds} +0000\n`,
    ...dataCommand(`${message.trimEnd()}\n`),
    ...parents.map((parent, index) => `${index === 0 ? "from" : "merge"} ${parent}\n`),
    ...files.flatMap((file) => {
      if ("deleted" in file) return [`D ${quotePath(file.path)}\n`];
      const line = `M ${file.mode ?? "100644"} ${"id" in file ? file.id : "inline"} ${quotePath(file.path)}\n`;
      return "id" in file ? [line] : [line, ...dataCommand(file.content)];
    }),
    // Resetting the branch to nothing keeps fast-import from creating it.
    "\nget-mark :1\nreset refs/baton-unused\n\ndone\n",
  ];
  const input = Buffer.concat(stream.map((part) => Buffer.from(part)));
  // Git unpacks a small import at once, so compressing its pack is wasted, and that shows where a tree is large.
  const compression = files.length <= FEW_FILES ? ["-c", "pack.compression=0"] : [];
  if (plan.uncompressed) compression.push("-c", "core.looseCompression=0");
  return git(repository, [...compression, "-c", "core.ignoreCase=false", "fast-import", "--quiet", "--done"], {
    input,
  });
}

/** Writes a commit of an existing tree. */
export async function commitTree(
  repository: ConfiguredPlace,
  tree: string,
  plan: Omit<CommitPlan, "files">,
): Promise<string> {
  const { name, email } = committer(repository);
  const identity = ["-c", `user.name=${name}`, "-c", `user.email=${email}`];
  const args = [...identity, "commit-tree", ...plan.parents.flatMap((parent) => ["-p", parent]), tree];
  const input = `${plan.message.trimEnd()}\n`;
  const environment = plan.author ? { GIT_AUTHOR_NAME: plan.author.name, GIT_AUTHOR_EMAIL: plan.author.email } : {};
  if (!mustSign(repository, plan)) return git(repository, args, { input, environment });
  // Signing may ask for a passphrase.
  const result = await repository.context.progress.aside(() =>
    tryGit(repository, [...args, "-S"], { input, environment }),
  );
  if (result.exitCode === 0) return result.stdout.toString().trim();
  throw new BatonError("SIGNING_FAILED", "commit.gpgsign is on, and git could not sign a commit", {
    details: gitErrorLines(result),
    hint: "unlock the key, or correct user.signingkey and gpg.format, and run the command again",
  });
}

function mustSign(repository: ConfiguredPlace, { onBranch = false }: Pick<CommitPlan, "onBranch">): boolean {
  return onBranch && isSwitchedOn(repository, "commit.gpgsign");
}

/** The user's git identity, or a default one: a sandbox often has none, and the event names the actor anyway. */
export function committer(repository: ConfiguredPlace): { name: string; email: string } {
  const { GIT_COMMITTER_NAME, GIT_COMMITTER_EMAIL } = repository.context.childEnvironment;
  const name = GIT_COMMITTER_NAME || gitSetting(repository, "user.name") || "Baton";
  const email = GIT_COMMITTER_EMAIL || gitSetting(repository, "user.email") || "baton@localhost";
  return { name: withoutBrackets(name), email: withoutBrackets(email) };
}

function withoutBrackets(text: string): string {
  return text.replace(/[<>\n]/g, "");
}

function dataCommand(content: string | Uint8Array): (string | Uint8Array)[] {
  return [`data ${Buffer.byteLength(content)}\n`, content, "\n"];
}

function quotePath(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
