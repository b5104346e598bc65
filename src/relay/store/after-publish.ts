// What follows a publication, whether in the command that made it or, if that was cut short, in the next.
import { advanceBranch, type BranchUpdate } from "../../git/worktree/advance-branch.ts";
import { trackUpstream } from "../../git/worktree/switch.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { RemoteLock } from "../../ledger/sync/exchange.ts";
import { readOutbox, takeFromOutbox } from "../../ledger/sync/outbox.ts";
import { shellWord } from "../../system/text.ts";
import { RELAY_STREAM } from "../rules/events.ts";
import type { LocalRelay } from "./load.ts";

/** Brings the local branch along, so that a plain `git push` works next, or says how to. */
export async function followPublication(
  { repository, remote, context }: Ledger,
  following: BranchUpdate,
): Promise<void> {
  if (remote === undefined) return;
  const { branch } = following;
  const obstacle = await advanceBranch(repository, following);
  await trackUpstream(repository, remote, branch);
  if (obstacle === undefined) return;
  const lines = [
    `the bean is published, but your local ${branch} could not follow it:`,
    ...obstacle.reasons.map((reason) => `  ${reason}`),
  ];
  // What was published from a working file is in the way of its own published form.
  const drafts = (following.absorbed ?? []).map(({ path }) => shellWord(path));
  const shelve = drafts.length > 0 ? `git stash push --include-untracked -- ${drafts.join(" ")} && ` : "";
  const command = shelve + pullCommand(remote.name, branch);
  context.progress.warn([...lines, `Once that is cleared, run on ${branch}: ${command}`].join("\n"));
}

export function pullCommand(remote: string, branch: string): string {
  return `git pull --no-rebase --no-edit --autostash ${shellWord(remote)} ${shellWord(branch)}`;
}

/** Finds out what became of interrupted publications. The lock shows that none is still under way. */
export async function settleOutbox({ ledger }: RemoteLock, { id, events }: LocalRelay): Promise<void> {
  for (const waiting of readOutbox(ledger.repository).filter(({ subject }) => subject === RELAY_STREAM.subject(id))) {
    const command = waiting.type.replace(/^relay\./, "");
    if (events.some((entry) => entry.id === waiting.id)) {
      ledger.context.progress.say(`An earlier \`baton ${command}\` of ${id} did reach the remote.`);
      await followPublication(ledger, waiting);
    } else {
      ledger.context.progress.say(
        `An earlier \`baton ${command}\` of ${id} never reached the remote, and changed nothing.`,
      );
    }
    takeFromOutbox(ledger.repository, waiting.id);
  }
}
