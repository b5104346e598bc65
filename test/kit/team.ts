// A remote and its clones, so that a test can read like the story that it checks.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { machine, sandbox } from "./sandbox.ts";
import { copyOfWorld } from "./worlds.ts";

export const CHECK = "tests=grep -q exclusive paging.txt";
const DEFAULT_FLAGS = ["--check", CHECK];

/** A bare repository `acme/NAME.git` whose `main` has `files`, and the working tree that made it. */
export async function repository(root, name, files, place = machine(root, `maker-of-${name}`)) {
  const url = join(root, `acme/${name}.git`);
  for (const [path, content] of Object.entries(files)) place.write(path, content);
  await place.sh(`git init -q --bare ${url}; git init -q; git add -A; git commit -qm Start
    git remote add origin ${url}; git push -qu origin main`);
  return { url, maker: place, head: await place.git("rev-parse", "HEAD") };
}

/** The repository acme/demo with a store and a bug, and its coordinator on the pushed branch `work`. */
export function team(files = {}) {
  return prebuilt(["team", files], async () => {
    const root = sandbox();
    const start = { ".beans.yml": "beans:\n  path: beans\n  prefix: demo-\n", "paging.txt": "inclusive\n", ...files };
    const { url, maker: coordinator } = await repository(root, "demo", start, machine(root, "coordinator"));
    await coordinator.sh("git switch -qc work; git push -qu origin work");
    return { root, url, remote: coordinator.at(url), coordinator };
  });
}

/** A copy of a story that `build` begins from a team. See `copyOfWorld`. */
export async function prebuilt(key, build) {
  const story = await copyOfWorld(key, build);
  const { root, url, remote } = story;
  return {
    ...story,
    /** Another machine, with a fresh clone that is on `main`. */
    async clone(name = "executor", ...options) {
      const place = machine(root, name);
      await place.git("clone", "-q", ...options, options.length > 0 ? `file://${url}` : url, ".");
      return place;
    },
    /** The bean's file on the remote. */
    async published(id, branch = "work") {
      const paths = (await remote.git("ls-tree", "-r", "--name-only", branch)).split("\n");
      return remote.git("show", `${branch}:${paths.find((path) => path.includes(`${id}--`))}`);
    },
  };
}

export async function newBean(place, ...args) {
  const words = args.length > 0 ? args : ["Fix paging", "-d", "Page 2 repeats the last row of page 1."];
  return (await place.json("create", ...words)).bean.id;
}

export function beanPath(place, id) {
  return `beans/${readdirSync(place.path("beans")).find((name) => name.startsWith(`${id}--`))}`;
}

export function editBean(place, id, change) {
  place.write(beanPath(place, id), change(place.read(beanPath(place, id))));
}

/** A team with one bean assigned, and an executor that has only the sentence. */
export function assigned(flags = DEFAULT_FLAGS, files = {}) {
  return prebuilt(["assigned", flags, files], async () => {
    const crew = await team(files);
    const id = await newBean(crew.coordinator);
    const sentence = await crew.coordinator.ok("assign", id, ...flags);
    return { ...crew, id, sentence, executor: await crew.clone() };
  });
}

export function claimed(flags = DEFAULT_FLAGS, files = {}) {
  return prebuilt(["claimed", flags, files], async () => {
    const story = await assigned(flags, files);
    await story.executor.ok("claim", story.sentence);
    return story;
  });
}

export function readied(flags = DEFAULT_FLAGS, files = {}) {
  return prebuilt(["readied", flags, files], async () => {
    const story = await claimed(flags, files);
    await pushFix(story.executor);
    await story.executor.ok("ready", story.id);
    return story;
  });
}

export function commitFix(place) {
  return place.sh("echo exclusive > paging.txt; git commit -qm 'Fix paging' paging.txt");
}

export async function pushFix(place) {
  await commitFix(place);
  await place.git("push", "-q");
}

/** The channel's lines, without the id in front. */
export async function lines(place, id) {
  return (await place.json("log", id)).events.map(({ line }) => line.slice(line.indexOf(": ") + 2));
}

/** Installs a hook in a bare repository. */
export async function hook(remote, name, script) {
  remote.write(`hooks/${name}`, `#!/bin/sh\n${script}\n`);
  await remote.sh(`chmod +x hooks/${name}`);
}

export const OWNER = ["--as", "dana@example.com"];

/** Pastes the commands that an output gives on a line of their own, or in the last code span of a hint. */
export function follow(place, output) {
  return place.sh(
    /^ +((?:git|baton) .*)$/m.exec(output)?.[1] ?? [...output.matchAll(/`((?:git|baton) [^`]*)`/g)].at(-1)[1],
  );
}

/** The owner on a machine of her own, with a key that is enrolled on `main`. */
export async function enrolledOwner({ clone }, makeKey = ["key", "init"], prepare = (place) => place) {
  const owner = await prepare(await clone("owner"));
  await owner.ok(...makeKey);
  await follow(owner, await owner.ok("key", "enroll"));
  return owner;
}

/** A team whose `owner` has an enrolled key. */
export function teamWithOwner(files = {}) {
  return prebuilt(["teamWithOwner", files], async () => {
    const crew = await team(files);
    return { ...crew, owner: await enrolledOwner(crew) };
  });
}

export async function statusOf(place, id) {
  return (await place.json("status")).handoffs.find((handoff) => handoff.id === id);
}

/** Every file of a working tree with its mode and bytes, and git's own account of HEAD, the index and the stash. */
export function stateOf(place) {
  return place.sh(`git symbolic-ref -q HEAD || :; git rev-parse -q --verify HEAD || :; git ls-files --stage; git stash list
    git status --porcelain --untracked-files=all
    find . -path ./.git -prune -o ! -type d -print | sort | while IFS= read -r file; do
      if [ -L "$file" ]; then echo "$file -> $(readlink "$file")"
      else echo "$file $([ -x "$file" ] && echo x) $(git hash-object --no-filters -- "$file")"; fi
    done`);
}

/** Every object that the remote has, as text. */
export function everythingIn(remote) {
  return remote.sh("git cat-file --batch-all-objects --batch | tr -d '\\000'");
}
