// Backlog.md, the nearest peer, on the same tasks. It is installed from npm into the benchmark's folder.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { named, RARE_WORD, taskOf } from "./beans.ts";
import { generated, ROOT, run, type Timing, time, write } from "./rig.ts";

const PACKAGE = `backlog.md-${process.platform}-${process.arch}`;
const VERSION = "1.52.0";
const STATUSES = new Map([
  ["in-progress", "In Progress"],
  ["completed", "Done"],
  ["scrapped", "Done"],
]);

export async function peer(): Promise<Timing[]> {
  const home = await generated("backlog", (directory) => {
    write(join(directory, "package.json"), "{}");
    const argv = [process.execPath, "add", "--ignore-scripts", `${PACKAGE}@${VERSION}`];
    const { success, stderr } = Bun.spawnSync(argv, { cwd: directory });
    if (!success) throw new Error(`cannot install ${PACKAGE}:\n${stderr}`);
  });
  const backlog = join(home, "node_modules", PACKAGE, "backlog");
  const timings = time([{ name: `Backlog.md ${VERSION} --version`, directory: ROOT, argv: [backlog, "--version"] }], 5);
  for (const count of [100, 1000, 10_000]) {
    const directory = await generated(`backlog-${count}`, (top) => fill(top, backlog, count));
    let edits = 0;
    const works = {
      show: () => ["task", "view", `${count / 2}`, "--plain"],
      update: () => ["task", "edit", `${count / 2}`, "--priority", edits++ % 2 === 0 ? "high" : "low"],
      create: () => ["task", "create", "Made by the benchmark"],
      list: () => ["task", "list", "--plain"],
      search: () => ["search", RARE_WORD, "--plain"],
    };
    const trials = Object.entries(works).map(([work, words]) => ({
      name: named(`Backlog.md ${work}`, count),
      directory,
      argv: () => [backlog, ...words()],
    }));
    timings.push(...time(trials, 3));
  }
  return timings;
}

function fill(top: string, backlog: string, count: number): void {
  run(top, backlog, "init", "demo", "--defaults", "--integration-mode", "none");
  const config = join(top, "backlog/config.yml");
  write(
    config,
    readFileSync(config, "utf8").replace(/^(remote_operations|check_active_branches): true/gm, "$1: false"),
  );
  for (let number = 1; number <= count; number++) {
    const { title, status, body } = taskOf(number);
    const header = `id: TASK-${number}\ntitle: ${title}\nstatus: ${STATUSES.get(status) ?? "To Do"}\nassignee: []\ncreated_date: '2026-03-04 05:06'\nlabels: []\ndependencies: []\nordinal: ${number * 1000}`;
    const description = `## Description\n\n<!-- SECTION:DESCRIPTION:BEGIN -->\n${body}\n<!-- SECTION:DESCRIPTION:END -->`;
    write(
      join(top, `backlog/tasks/task-${number} - ${title.replaceAll(" ", "-")}.md`),
      `---\n${header}\n---\n\n${description}\n`,
    );
  }
}
