// The kinds of real repository that the tour runs in. Each says how it differs from a plain one, so they can be stacked.
import { PROJECT } from "../kit/sandbox.ts";

const HUSKY = `${process.execPath} ${PROJECT}/node_modules/husky/bin.js`;

const SIGNED_ONLY = `while read -r old new ref; do case $ref in refs/heads/*)
  for commit in $(git rev-list "$new" --not --all); do
    git cat-file commit "$commit" | grep -q '^gpgsig' || { echo "$commit is not signed"; exit 1; }
  done;; esac; done`;

/** All of it is legal, and each line once changed what some command printed or did. */
const HOSTILE_CONFIG = `
[log]
showSignature = true
showRoot = false
follow = true
date = relative
decorate = full
[color]
ui = always
diff = always
grep = always
[column]
ui = always
[format]
pretty = oneline
[core]
abbrev = 4
quotePath = true
logAllRefUpdates = always
commentChar = %
untrackedCache = true
[diff]
noprefix = true
relative = true
renames = copies
external = false
ignoreSubmodules = all
context = 0
[status]
showUntrackedFiles = no
short = true
branch = true
[grep]
patternType = perl
lineNumber = true
[i18n]
commitEncoding = ISO-8859-1
logOutputEncoding = UTF-16
[merge]
ff = false
verifySignatures = true
autoStash = true
conflictStyle = diff3
[branch]
autoSetupMerge = always
sort = -committerdate
[branch "work"]
mergeOptions = --squash
[pull]
rebase = true
[push]
followTags = true
[fetch]
prune = true
pruneTags = true
[transfer]
fsckObjects = true
[submodule]
recurse = true
[clone]
defaultRemoteName = source
rejectShallow = true
[index]
version = 4
[safe]
bareRepository = explicit
[user]
useConfigOnly = true
`;

/**
 * - `needs`: programs.
 * - `machine`: a script for each machine, before it has a clone.
 * - `start`: a script for the project's first commit, and `receive` one for the remote's pre-receive hook.
 * - `flags`: for `git clone`, and `cloned` a script to run in each clone, which may print another directory to work in.
 * - `store`: the folder that has the store.
 */
export const SETTINGS = {
  plain: {},
  lfs: {
    needs: ["git-lfs"],
    machine: "git lfs install --skip-repo",
    start: "git lfs install --local; git lfs track '*.bin'",
  },
  signed: {
    needs: ["ssh-keygen"],
    machine: `ssh-keygen -q -t ed25519 -N '' -f ~/key; git config --global gpg.format ssh
      git config --global user.signingkey ~/key; git config --global commit.gpgsign true`,
    receive: SIGNED_ONLY,
  },
  blobless: { flags: ["--filter=blob:none"] },
  shallow: { flags: ["--depth=1", "--no-reject-shallow"] },
  sparse: { cloned: "git sparse-checkout init --cone; git sparse-checkout set app beans .husky" },
  monorepo: { store: "app/web" },
  fork: { isForked: true },
  worktrees: { cloned: "git worktree add -q --detach ../linked; echo ../linked", isLinked: true },
  husky: {
    start: "mkdir .husky; echo 'echo >> ~/committed' > .husky/pre-commit; echo 'echo >> ~/pushed' > .husky/pre-push",
    cloned: HUSKY,
    hasHooks: true,
  },
  hostile: {
    machine: `cat >> ~/.gitconfig <<'END'${HOSTILE_CONFIG}END`,
    variables: { GIT_DIFF_OPTS: "--unified=9", LANG: "de_DE.UTF-8" },
  },
};
