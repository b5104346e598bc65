import { rmSync } from "node:fs";
import { join } from "node:path";
import { grepOf, idOf, named } from "./beans.ts";
import { EVENTS_EACH, relaysOf } from "./relays.ts";
import { BINARY, run, sh, type Timing, type Trial, time } from "./rig.ts";

const ROUNDS = 20;
/** Git, on the side that receives a commit, walks the whole tree of its parent. */
const PUSHING = "note, with its push";

export async function ledger(): Promise<Timing[]> {
  const trials: Trial[] = [];
  let directory = "";
  for (const events of [100, 10_000, 100_000]) {
    const count = events / EVENTS_EACH;
    const open = Math.max(5, count / 5);
    directory = await relaysOf(count, open);
    // The oldest open relay, whose branch has moved the furthest since, and by its short id.
    const id = idOf(open - 1).slice(-4);
    let notes = 0;
    const note = (): string[] => ["note", idOf(open - 2).slice(-4), `Note ${notes++}`, "--as", "cloud"];
    const works = {
      "log ID": () => ["log", id],
      "log ID --offline": () => ["log", id, "--offline"],
      "note --offline": () => [...note(), "--offline"],
      [PUSHING]: note,
    };
    for (const [work, words] of Object.entries(works)) {
      const target = events === 100_000 && work !== PUSHING && { target: { times: 1.5, of: named(work, 100) } };
      trials.push({ name: named(work, events), directory, argv: () => [BINARY, ...words()], ...target });
    }
  }
  const grep = await grepOf(10_000);
  const status = { directory, argv: [BINARY, "status", "--offline"] };
  const target = { times: 3, of: grep.name };
  const coldGrep = `${grep.name}, beside the first status`;
  let lines = 0;
  const note = (): void => void run(directory, BINARY, "note", idOf(lines++), "Go on", "--as", "cloud", "--offline");
  const commit = (): void => void sh(directory, "git commit -q --allow-empty -m Work; git push -q origin work");
  const forget = (): void => rmSync(join(directory, ".git/baton/cache"), { recursive: true, force: true });
  return [
    ...time(trials, ROUNDS),
    ...time(
      [
        { ...grep, name: coldGrep },
        { name: "status, 1,000 open, no cache", ...status, prepare: forget, target: { times: 25, of: coldGrep } },
      ],
      3,
    ),
    ...time(
      [
        grep,
        { name: "status, 1,000 open", ...status, target },
        { name: "status, after a new event", ...status, target, prepare: note },
        { name: "status, after a new commit", ...status, target, prepare: commit },
      ],
      ROUNDS,
    ),
  ];
}
