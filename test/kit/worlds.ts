// A world is a sandbox in which a story has begun. Each is built once in a run of the tests, and copied for each test.
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inflateSync } from "node:zlib";
import { emptySandbox, placeAt } from "./sandbox.ts";

const LOOSE_OBJECT = /\/objects\/[0-9a-f]{2}\/[0-9a-f]+$/;

const building = new Map();
let ownFolder = null;

/** `scripts/test.ts` gives its workers one folder to share. Without it, the worlds last as long as the sandboxes. */
function worldsFolder() {
  if (process.env.BATON_TEST_WORLDS) return process.env.BATON_TEST_WORLDS;
  ownFolder ??= emptySandbox();
  return ownFolder;
}

/**
 * A private copy of what `build` makes. `key` must hold everything that `build` depends on. `build` gives an object with
 * the sandbox's `root`; its machines and plain data are carried over to the copy, and its functions are not.
 */
export async function copyOfWorld(key, build) {
  const saved = join(worldsFolder(), createHash("sha256").update(JSON.stringify(key)).digest("hex"));
  if (!existsSync(saved) && !building.has(saved)) {
    building.set(
      saved,
      build().then((story) => save(story, saved)),
    );
  }
  await building.get(saved);
  return restore(saved);
}

function save(story, saved) {
  const { root } = story;
  const files = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name).slice(root.length));
  const namingRoot = files.filter((file) => {
    const bytes = readFileSync(root + file);
    if (!LOOSE_OBJECT.test(file)) return bytes.includes(root);
    if (inflateSync(bytes).includes(root)) throw new Error(`this world cannot be copied: ${file} holds its path`);
    return false;
  });
  const workingTrees = files.filter((file) => file.endsWith("/.git/index")).map((file) => dirname(dirname(file)));
  const draft = mkdtempSync(`${saved}-`);
  cpSync(root, join(draft, "root"), { recursive: true, verbatimSymlinks: true });
  writeFileSync(join(draft, "world.json"), JSON.stringify({ root, namingRoot, workingTrees, story }));
  try {
    renameSync(draft, saved);
  } catch (error) {
    // Another worker saved the same world first.
    if (!existsSync(saved)) throw error;
  }
}

async function restore(saved) {
  const description = readFileSync(join(saved, "world.json"), "utf8");
  const oldRoot = JSON.parse(description).root;
  const root = emptySandbox();
  const { namingRoot, workingTrees, story } = JSON.parse(description.replaceAll(oldRoot, root), (_, value) =>
    value?.directory && value.env ? placeAt(value.directory, value.env) : value,
  );
  cpSync(join(saved, "root"), root, { recursive: true, verbatimSymlinks: true });
  for (const file of namingRoot) {
    writeFileSync(root + file, readFileSync(root + file, "latin1").replaceAll(oldRoot, root), "latin1");
  }
  // An index records each file's inode and times, and some git commands take a difference there for a change.
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  await Promise.all(
    workingTrees.map((tree) => placeAt(root + tree, env).git("update-index", "-q", "--unmerged", "--refresh")),
  );
  return story;
}
