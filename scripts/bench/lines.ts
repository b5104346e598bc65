// A bean with thousands of progress lines, beside one that has a single line.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createEvent } from "../../src/ledger/create.ts";
import { readSubject } from "../../src/ledger/read.ts";
import { trailersFor } from "../../src/ledger/sync/trailers.ts";
import { importEvents } from "../../src/ledger/write.ts";
import { BASELINE_TYPE, type RelayEvent, relayEvents } from "../../src/relay/rules/events.ts";
import { withPostedLines } from "../../src/relay/store/write/bean-sections.ts";
import { shellWord } from "../../src/system/index.ts";
import { ledgerIn, startWork } from "./relays.ts";
import { BINARY, generated, ROOT, run, sh, type Timing, type Trial, time, write } from "./rig.ts";

const ROUNDS = 10;

export async function lines(): Promise<Timing[]> {
  const trials: Trial[] = [];
  for (const count of [1, 2000]) {
    const directory = await generated(`lines-${count}`, (folder) => claimWithLines(folder, count));
    const id = run(directory, BINARY, "list", "--quiet");
    const named = (work: string): Pick<Trial, "name" | "directory" | "target"> => ({
      name: `${work}, from ${count === 1 ? "1 line" : "2,000 lines"}`,
      directory,
      ...(count > 1 && { target: { times: 2, of: `${work}, from 1 line` } }),
    });
    // The first `prime` finds what it kept out of date, and the second does not.
    trials.push(
      {
        ...named("progress"),
        ...(count === 1 && { prepare: restorer(directory) }),
        argv: () => [BINARY, "progress", id, `Finished at ${Date.now()}`],
      },
      { ...named("prime after a new line"), argv: [BINARY, "prime"] },
      { ...named("prime"), argv: [BINARY, "prime"] },
    );
  }
  return time(trials, ROUNDS);
}

/** Each round adds a line, which would soon make the short bean a longer one. This puts it back, with warm caches. */
function restorer(directory: string): () => void {
  const [saved, folders] = [shellWord(`${directory}.saved`), `${basename(directory)} ${basename(directory)}.git`];
  const restore = (): void => void sh(ROOT, `if [ -d ${saved} ]; then rm -rf ${folders}; cp -a ${saved}/* .; fi`);
  restore();
  run(directory, BINARY, "prime");
  sh(ROOT, `rm -rf ${saved}; mkdir ${saved}; cp -a ${folders} ${saved}`);
  return restore;
}

/** The binary posts the last line. The others are signed with the same key, and enter the ledger in one commit. */
async function claimWithLines(directory: string, count: number): Promise<void> {
  const id = startWork(directory);
  sh(directory, `${BINARY} assign ${id} --check tests=true --as cloud; ${BINARY} claim ${id} --as laptop`);
  const ledger = await ledgerIn(directory);
  const subject = `bean:${id}`;
  let seen = (await readSubject(ledger, subject)).filter(({ type }) => type !== BASELINE_TYPE);
  const [assignment, claim] = [seen[0]?.id, seen[1]?.payload.claim];
  const posted = [];
  for (let line = 1; line < count; line++) {
    const payload = { assignment, claim, text: `Step ${line} is done, and the rows of its page are all there` };
    const body = { type: "relay.progress", subject, actor: "actor:agent:laptop", payload };
    seen = [await createEvent(ledger.context, { ...body, seen })];
    posted.push(...seen);
  }
  await importEvents(ledger, posted);
  commitEach(directory, relayEvents(posted));
  run(directory, BINARY, "progress", id, "The last step is done");
}

/** Gives each line its commit on the branch, as `progress` does when the executor has nothing unpushed. */
function commitEach(directory: string, events: readonly RelayEvent[]): void {
  const path = run(directory, "git", "ls-files", "beans");
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const claimed = readFileSync(join(directory, path), "utf8");
  const commits = events.map(({ subject }, index) => {
    const text = withPostedLines(claimed, events.slice(Math.max(0, index - 19), index + 1));
    const message = `Record progress\n\n${trailersFor(subject, undefined)}\n`;
    const header = `commit refs/heads/lines\ncommitter Bench <bench@example.com> now\n${data(message)}`;
    return `${header}M 100644 inline ${path}\n${data(text)}`;
  });
  write(`${directory}.import`, `reset refs/heads/lines\nfrom refs/heads/work\n${commits.join("")}`);
  sh(
    directory,
    `git fast-import --quiet --date-format=now < "$PWD.import"
    git merge -q --ff-only lines; git branch -qd lines; git push -q`,
  );
}
