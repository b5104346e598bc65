// The steps after a publication. If its command was interrupted, the next command takes them.
import { advanceBranch, type BranchUpdate, trackUpstream } from "#git";
import { type Ledger, type RemoteLock, readOutbox, takeFromOutbox } from "#ledger";
import { RELAY_STREAM } from "#relay/rules";
import { shellWord } from "#system";
import type { LocalRelay } from "./load.ts";

/**
 * Moves the local branch up to a published commit, so that a plain `git push` works next. If it cannot, it says how to.
 */
export async function followPublication({ repository, remote, context }: Ledger, update: BranchUpdate): Promise<void> {
  if (remote === undefined) return;
  const { branch } = update;
  const obstacle = await advanceBranch(repository, { ...update, remote });
  await trackUpstream(repository, remote, branch);
  if (obstacle === undefined) return;
  const lines = [
    `the bean is published, but your local ${branch} could not follow it:`,
    ...obstacle.reasons.map((reason) => `  ${reason}`),
  ];
  // An uncommitted draft of the published bean would block the pull, so the command stashes it first.
  const drafts = (update.absorbed ?? []).map(({ path }) => shellWord(path));
  const shelve = drafts.length > 0 ? `git stash push --include-untracked -- ${drafts.join(" ")} && ` : "";
  const pull = `Once that is cleared, run on ${branch}: ${shelve}${pullCommand(remote.name, branch)}`;
  context.progress.warn([...lines, obstacle.remedy ? `To follow it, ${obstacle.remedy}.` : pull].join("\n"));
}

export function pullCommand(remote: string, branch: string): string {
  return `git pull --no-rebase --no-edit --autostash ${shellWord(remote)} ${shellWord(branch)}`;
}

/** Finds out what became of interrupted publications. Holding the remote lock means that none is in progress. */
export async function settleOutbox({ ledger }: RemoteLock, { id, events }: LocalRelay): Promise<void> {
  for (const item of readOutbox(ledger.repository).filter(({ subject }) => subject === RELAY_STREAM.subject(id))) {
    const command = item.type.replace(/^relay\./, "");
    const arrived = events.some((event) => event.id === item.id);
    const outcome = arrived ? "did reach the remote" : "never reached the remote, and changed nothing";
    ledger.context.progress.say(`An earlier \`baton ${command}\` of ${id} ${outcome}.`);
    if (arrived) await followPublication(ledger, item);
    takeFromOutbox(ledger.repository, item.id);
  }
}
