// All the machines of a story, as they can be saved, put back and compared.
import { readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";

/** Git's own files, what only saves time, and a killed writer's temporary file, which the next one sweeps away. */
const UNSEEN = /(^|\/)(\.git|acme|bin|\.cache|\.baton-[^/]*\.tmp|[^/]*\.bundle|board\.html)$/;

/** The ids that are drawn or hashed anew each time. */
function blurred(text) {
  return text
    .replace(/did:key:\w+/g, "DID")
    .replace(/"eyJ[^"]+"/g, "EVENT")
    .replace(/(?<![0-9a-z])[0-9a-f]{6,64}(?![0-9a-z])/g, "ID");
}

function filesUnder(folder, found = {}, prefix = "") {
  for (const entry of readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !UNSEEN.test(name))) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) filesUnder(path, found, `${prefix}${entry.name}/`);
    else if (statSync(path, { throwIfNoEntry: false })?.isFile()) {
      const name = blurred(prefix + entry.name);
      found[name] = [...(found[name] ?? []), blurred(readFileSync(path, "utf8"))].sort();
    }
  }
  return found;
}

/** The ids of the events in a repository's ledger, with the type of each. */
export async function eventsIn(place) {
  const found = await place.run(["git", "grep", "-o", '"type":"[a-z.-]*","v":1}$', "refs/baton/ledger"]);
  return new Map([...found.stdout.matchAll(/(\w{64})\.json:"type":"([^"]+)"/g)].map(([, id, type]) => [id, type]));
}

/** What a command has achieved, in terms that two runs of it share. */
export async function outcomeOf({ root, remote }, place) {
  const account = `git for-each-ref --format='%(refname)' refs/heads refs/baton | while read -r ref; do echo "$ref"
    case $ref in refs/heads/*) git log --format=%s --name-status "$ref";; esac; done`;
  const [here, there, tree, branches, pushed] = await Promise.all([
    eventsIn(place),
    eventsIn(remote),
    place.sh("git symbolic-ref HEAD; git status --porcelain -uall | grep -v '/.baton-.*tmp$\\| .baton-.*tmp$' || :"),
    place.sh(account),
    remote.sh(account),
  ]);
  const types = (events) => [...events.values()].sort();
  return {
    files: filesUnder(root),
    here: types(here),
    there: types(there),
    tree: blurred(tree),
    // A local branch that follows a delivery in two steps has one merge more, and the same files.
    branches: blurred(branches).replace(/^Merge the remote's .*\n/gm, ""),
    pushed: blurred(pushed),
  };
}

export function copy(place, from, to) {
  rmSync(to, { recursive: true, force: true });
  return place.at("/").sh(`cp -a ${from} ${to}`);
}

export function move(from, to) {
  rmSync(to, { recursive: true, force: true });
  renameSync(from, to);
}

/** The lines that only one of two outcomes has. */
export function differences(expected, found) {
  const linesOf = ({ files, ...rest }) =>
    Object.entries({ ...files, ...rest }).flatMap(([name, texts]) => {
      const seen = new Map();
      return [texts]
        .flat()
        .join("\n")
        .split("\n")
        .map((line) => `${name} has "${line}" (${seen.set(line, (seen.get(line) ?? 0) + 1).get(line)})`);
    });
  const [wanted, had] = [new Set(linesOf(expected)), new Set(linesOf(found))];
  return [
    ...[...wanted.difference(had)].slice(0, 3).map((line) => `lacks: ${line}`),
    ...[...had.difference(wanted)].slice(0, 3).map((line) => `extra: ${line}`),
  ];
}
