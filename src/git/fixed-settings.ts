// The user's git settings that Baton overrides, because they would change what it parses or what a command does.

const LOG_SETTINGS = [
  "log.showSignature=false",
  "log.showRoot=true",
  "log.follow=false",
  "log.mailmap=false",
  "color.diff=false",
  "diff.relative=false",
  "diff.ignoreSubmodules=none",
  "i18n.logOutputEncoding=UTF-8",
];

/** These commands move only this repository. A submodule may hold work of its own. */
const CHECKOUT_SETTINGS = ["submodule.recurse=false"];

const FIXED_SETTINGS: Readonly<Record<string, readonly string[]>> = {
  log: LOG_SETTINGS,
  "rev-list": ["i18n.logOutputEncoding=UTF-8"],
  grep: ["color.grep=false", "grep.lineNumber=false", "grep.column=false", ...CHECKOUT_SETTINGS],
  "commit-tree": ["i18n.commitEncoding=UTF-8"],
  status: ["diff.ignoreSubmodules=none"],
  clone: ["clone.rejectShallow=false", "clone.defaultRemoteName=origin"],
  // The reflog of a remote-tracking branch is the only record of what a force push dropped.
  fetch: ["core.logAllRefUpdates=true", "fetch.prune=false"],
  // See `remote/known-commit.ts`.
  push: ["advice.graftFileDeprecated=false"],
  checkout: CHECKOUT_SETTINGS,
  switch: CHECKOUT_SETTINGS,
  "read-tree": CHECKOUT_SETTINGS,
};

/** Variables that would change what every pathspec or patch means. */
export const UNSET_VARIABLES = {
  GIT_LITERAL_PATHSPECS: undefined,
  GIT_GLOB_PATHSPECS: undefined,
  GIT_NOGLOB_PATHSPECS: undefined,
  GIT_ICASE_PATHSPECS: undefined,
  GIT_DIFF_OPTS: undefined,
};

/** The `-c` options to put before this git command. */
export function fixedSettings(command: string): string[] {
  return (FIXED_SETTINGS[command] ?? []).flatMap((setting) => ["-c", setting]);
}
