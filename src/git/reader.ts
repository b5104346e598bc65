import QuickLRU from "quick-lru";
import { occupyFolder, redact, startProgram, systemCode } from "#system";
import { type GitPlace, gitEnvironment, gitError, isPartialClone, notFetchedError } from "./run.ts";

export interface GitObject {
  id: string;
  type: string;
  content: Buffer;
}

interface ObjectReader {
  read(names: readonly string[]): Promise<(GitObject | undefined)[]>;
  close(): Promise<void>;
}

/** The process exits when idle this long, so that a long-running Baton picks up changes to git's configuration. */
const IDLE_TIMEOUT = 2000;
const HEADER = /^([0-9a-f]+) (\w+) (\d+)$/;

/** A name that begins with an object's id always means the same object. */
const FIXED_NAME = /^[0-9a-f]{40,64}(?:$|:|\^\{\w+\}$)/;
const MAX_KEPT_BYTES = 8 * 1024;

interface SharedReader {
  reader: ObjectReader;
  turn: Promise<unknown>;
  idle?: Timer;
  retire(): Promise<void>;
}

const sharedReaders = new Map<string, SharedReader>();

/** Undefined for each name that means no object. Names go through stdin, so none can be taken for an option. */
export async function readObjects(place: GitPlace, names: readonly string[]): Promise<(GitObject | undefined)[]> {
  if (names.length === 0) return [];
  // A shared process would go stale here: git reads the index once, and a scratch repository may be recreated.
  const hasOwnObjects = place.context.childEnvironment.GIT_OBJECT_DIRECTORY !== undefined;
  if (!("commonDirectory" in place) || hasOwnObjects || names.some((name) => name.startsWith(":"))) {
    const reader = startReader(place);
    return reader.read(names).finally(reader.close);
  }
  // An offline reader may not fetch a partial clone's missing objects, so it is a different process.
  const key = place.context.settings.offline && isPartialClone(place) ? `${place.top} offline` : place.top;
  const shared = sharedReaders.get(key) ?? shareReader(place, key);
  clearTimeout(shared.idle);
  const answer = shared.turn.then(() => shared.reader.read(names));
  const turn: Promise<void> = answer.then(() => {
    if (shared.turn === turn) shared.idle = setTimeout(shared.retire, IDLE_TIMEOUT).unref();
  }, shared.retire);
  shared.turn = turn;
  return answer;
}

function shareReader(place: GitPlace, key: string): SharedReader {
  const shared = { reader: withRecentObjects(startReader(place)), turn: Promise.resolve(), retire };
  const leave = occupyFolder(place.top, retire);
  function retire(): Promise<void> {
    if (sharedReaders.get(key) === shared) sharedReaders.delete(key);
    leave();
    return shared.reader.close();
  }
  sharedReaders.set(key, shared);
  return shared;
}

/** One command asks for the same few objects many times, and each question to git costs two process switches. */
function withRecentObjects(reader: ObjectReader): ObjectReader {
  const recent = new QuickLRU<string, GitObject>({ maxSize: 128 });
  async function read(names: readonly string[]): Promise<(GitObject | undefined)[]> {
    if (names.length > recent.maxSize) return reader.read(names);
    const known = names.map((name) => recent.get(name));
    const wanted = names.filter((_, index) => known[index] === undefined);
    const objects = wanted.length > 0 ? await reader.read(wanted) : [];
    for (const [index, name] of wanted.entries()) {
      const object = objects[index];
      // The copy lets go of the rest of git's output.
      if (object && object.content.length <= MAX_KEPT_BYTES && FIXED_NAME.test(name))
        recent.set(name, { ...object, content: Buffer.copyBytesFrom(object.content) });
    }
    return known.map((object) => object ?? objects.shift());
  }
  return { read, close: reader.close };
}

function startReader(place: GitPlace): ObjectReader {
  const argv = ["git", "cat-file", "--batch"];
  const options = { directory: place.top, environment: gitEnvironment(place, "cat-file") };
  const child = startProgram(argv, options, "pipe");
  let output = child.stdout.getReader();
  // Drain stderr from the start, because git would block on a full pipe.
  let stderr = child.stderr.text();
  let isPipeRefused = false;
  /** Bun's pipes are sockets, which Codex's sandbox lets nothing write to. There each request gets a git of its own. */
  function askAnotherGit(input: string): void {
    isPipeRefused = true;
    const another = startProgram(argv, options, Buffer.from(input));
    [output, stderr] = [another.stdout.getReader(), another.stderr.text()];
    child.kill();
  }
  let buffered: Buffer = Buffer.alloc(0);
  async function fill(size: number): Promise<void> {
    const chunks: Uint8Array[] = [buffered];
    for (let have = buffered.length; have < size; ) {
      const asked = output;
      const { value } = await asked.read();
      if (asked !== output) continue;
      if (value === undefined) {
        const details = redact(await stderr)
          .text.split("\n")
          .filter(Boolean)
          .slice(-12);
        throw isPartialClone(place)
          ? notFetchedError(place, details)
          : gitError(`git cat-file failed in ${place.top}`, details);
      }
      chunks.push(value);
      have += value.length;
    }
    buffered = Buffer.concat(chunks);
  }
  async function read(names: readonly string[]): Promise<(GitObject | undefined)[]> {
    // A name with a line break would count as two requests, so send an empty one, which git reports as missing.
    const input = names.map((name) => (/[\n\0]/.test(name) ? "\n" : `${name}\n`)).join("");
    // A write fails if git has exited. The read below then fails too, with git's own message.
    (async () => {
      if (isPipeRefused) return askAnotherGit(input);
      await child.stdin.write(input);
      await child.stdin.flush();
    })().catch((error: unknown) => systemCode(error) === "EPERM" && askAnotherGit(input));
    const objects = [];
    while (objects.length < names.length) {
      while (!buffered.includes(0x0a)) await fill(buffered.length + 1);
      const start = buffered.indexOf(0x0a) + 1;
      const [, id, type = "", size] = HEADER.exec(buffered.toString("utf8", 0, start - 1)) ?? [];
      const end = id === undefined ? start : start + Number(size) + 1;
      if (buffered.length < end) await fill(end);
      objects.push(id === undefined ? undefined : { id, type, content: buffered.subarray(start, end - 1) });
      buffered = buffered.subarray(end);
    }
    return objects;
  }
  async function close(): Promise<void> {
    if (process.platform !== "win32") return child.kill();
    // There the child may be a launcher, and the git that it started would outlive a kill. Both end with their input.
    await Promise.try(() => child.stdin.end()).catch(() => undefined);
    await child.exited;
  }
  return { read, close };
}
