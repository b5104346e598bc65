// Hands one task between two clones in a temporary folder, and holds each step to what the narration says of it.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { styleText } from "node:util";

interface Machine {
  name: string;
  directory: string;
  environment: Record<string, string | undefined>;
}

interface Expectation {
  exit?: number;
  prints?: RegExp;
  /** What to show of a long output. */
  shorten?(output: string): string;
}

const BINARY = resolve(import.meta.dir, "..", process.env.BATON_BINARY ?? "dist/baton");
const PAGE = 'first=$(( ($1 - 1) * 3 ))\nseq 9 | tail -n "+$first" | head -n 3\n';
const TEST = 'page=$(echo $(sh page.sh 2))\necho "page 2: $page"\ntest "$page" = "4 5 6"\n';

const root = realpathSync(mkdtempSync(join(tmpdir(), "baton-demo-")));

/** A home of its own, so that the user's keys and git settings are neither read nor changed. */
function machine(name: string): Machine {
  const home = join(root, name);
  const directory = join(home, "demo");
  mkdirSync(directory, { recursive: true });
  writeFileSync(
    join(home, ".gitconfig"),
    "[user]\nname = Demo\nemail = demo@example.com\n[init]\ndefaultBranch = main\n[maintenance]\nauto = false\n",
  );
  const PATH = `${join(root, "bin")}:${process.env.PATH}`;
  return { name, directory, environment: { PATH, HOME: home, TMPDIR: root, GIT_CONFIG_NOSYSTEM: "1" } };
}

function paint(style: "bold" | "cyan" | "dim", text: string): string {
  return Bun.enableANSIColors ? styleText(style, text, { validateStream: false }) : text;
}

function narrate(text: string): void {
  console.log(`\n${paint("bold", text.replace(/^/gm, "# "))}`);
}

function shell({ directory, environment }: Machine, command: string): { exitCode: number; output: string } {
  const { exitCode, stdout } = Bun.spawnSync(["sh", "-ec", `exec 2>&1\n${command}`], {
    cwd: directory,
    env: environment,
  });
  return { exitCode, output: stdout.toString().trimEnd() };
}

function giveUp(problem: string): never {
  console.error(`\nerror: the demo went wrong: ${problem}\nhint: its clones are kept in ${root}`);
  process.exit(1);
}

function prepare(place: Machine, script: string): void {
  const { exitCode, output } = shell(place, script);
  if (exitCode !== 0) giveUp(`setting up exited ${exitCode}\n${output}`);
}

/** Shows a command with its output, and returns the first group of `prints`. */
function step(place: Machine, command: string, { exit = 0, prints = /^/, shorten }: Expectation = {}): string {
  console.log(`${paint("cyan", `${place.name}$`)} ${command}`);
  const { exitCode, output } = shell(place, command);
  const match = prints.exec(output);
  const shown = shorten && exitCode === exit && match ? shorten(output) : output;
  if (shown !== "") console.log(shown.replace(/^(?=.)/gm, "  "));
  if (exitCode !== 0) console.log(paint("dim", `  [exit ${exitCode}]`));
  if (exitCode !== exit) giveUp(`that should have exited ${exit}`);
  if (match === null) giveUp(`that should have printed ${prints}`);
  return match[1] ?? "";
}

/** Leaves out the lines that only say what is being run. */
function withoutProgress(output: string): string {
  return output.replace(/^(?:Cloning |Check \w+: \$|It fails there).*\n/gm, "");
}

mkdirSync(join(root, "bin"));
symlinkSync(BINARY, join(root, "bin/baton"));
const coordinator = machine("coordinator");
const executor = machine("executor");
writeFileSync(join(coordinator.directory, "page.sh"), PAGE);
writeFileSync(join(coordinator.directory, "test.sh"), TEST);
prepare(
  coordinator,
  `git init -q --bare ../../acme/demo.git
  git init -q; baton init; git add -A; git commit -qm "Add paging"
  git remote add origin "$(cd ../../acme/demo.git; pwd)"; git push -qu origin main`,
);
prepare(executor, "git clone -q ../../acme/demo.git .");

narrate(`Two clones in ${root} share one git remote, acme/demo, and nothing else.
The project has a bug: page 2 should hold the rows 4, 5 and 6.`);
step(coordinator, "sh test.sh", { exit: 1, prints: /page 2: 3 4 5/ });

narrate("The coordinator writes the task down as a bean, and assigns it with its target and the check that decides.");
const id = step(
  coordinator,
  'baton create "Fix the off-by-one in paging" -d "Page 2 repeats the last row of page 1."',
  {
    prints: /^Created (\S+)/,
  },
);
const sentence = step(coordinator, `baton assign ${id} --into main --check 'tests=sh test.sh'`, {
  prints: /^(Do bean .*)$/m,
});

narrate(`The executor is given that last sentence and nothing else.
The claim checks the repository, switches to the branch, takes the bean and prints it.`);
step(executor, `baton claim "${sentence}"`, { prints: /^Claimed .*^## Done when$.*^baton ready /ms });

narrate(
  "The executor takes a shortcut: it makes the test expect the wrong rows. The check passes, and Baton stops it.",
);
step(executor, "sed 's/4 5 6/3 4 5/' test.sh > edited && mv edited test.sh && sh test.sh", { prints: /page 2: 3 4 5/ });
step(executor, 'git commit -qam "Make the test pass"');
step(executor, `baton ready ${id} --push`, { exit: 3, prints: /weakened/, shorten: withoutProgress });

narrate("It puts the test back, and fixes the bug. The check now fails without the work, and passes with it.");
step(executor, "git checkout -q origin/main -- test.sh");
step(executor, "sed 's/\\* 3/* 3 + 1/' page.sh > fixed && mv fixed page.sh && sh test.sh", { prints: /page 2: 4 5 6/ });
step(executor, 'git commit -qam "Fix paging"');
step(executor, `baton ready ${id} --push -m "Rows count from 1"`, { prints: /^proven/m, shorten: withoutProgress });

narrate("The executor cannot land its own work.");
step(executor, `baton land ${id}`, { exit: 3, prints: /only the verifier/ });

narrate("The coordinator is the verifier here. It proves the work again in clones of its own, and lands it on main.");
step(coordinator, `baton land ${id}`, { prints: /landed and closed/, shorten: withoutProgress });
step(coordinator, "git log --oneline origin/main && sh test.sh", { prints: /Fix the off-by-one.*page 2: 4 5 6/s });
step(coordinator, "baton list", { prints: new RegExp(`${id} +completed`) });

narrate("Either side can read what happened. The agent signed with a key that nobody has enrolled yet.");
step(executor, `baton log ${id}`, { prints: /assigned.*untrusted_key.*started.*done.*verified.*landed/s });

rmSync(root, { recursive: true });
console.log(`\nThe temporary folder is removed. The binary is ${BINARY}: copy it to a folder on your PATH.`);
