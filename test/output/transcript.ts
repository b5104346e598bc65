// Records commands with everything that they print, for comparison with a file in snapshots/.
import { expect } from "bun:test";
import { basename, dirname, join } from "node:path";

/** What differs between two runs of one story. A hash keeps its length, so that columns stay aligned. */
const RANDOM_PARTS = [
  [/did:key:\w+/g, "did:key:[KEY]"],
  [/\br-[0-9a-f]{6}\b/g, "r-######"],
  // How long a check took.
  [/ in \d+s\b/g, " in #s"],
  [/(?<![0-9a-z])[0-9a-f]{7,64}(?![0-9a-z])/g, (hash) => "#".repeat(hash.length)],
];

function section(name, text) {
  if (text === "") return "";
  return `${name ? `--- ${name}\n` : ""}${text}${text.endsWith("\n") ? "" : "[no newline]\n"}`;
}

export function transcript(name) {
  const parts = [];
  return {
    /** Runs a shell command on a machine, and records it with its stdout, stderr and exit code. Gives the stdout. */
    async run(place, command) {
      const { code, stdout, stderr } = await place.with({ BATON_SEED: command }).run(["sh", "-c", command]);
      const status = code === 0 ? "" : `--- exit ${code}\n`;
      const text = `${basename(place.home)}$ ${command}\n${section("", stdout)}${section("stderr", stderr)}${status}`;
      parts.push(text.replaceAll(dirname(place.home), "[ROOT]"));
      return stdout.trim();
    },
    expectSnapshot() {
      const text = RANDOM_PARTS.reduce((all, [pattern, mask]) => all.replace(pattern, mask), parts.join("\n"));
      return expect(text).toMatchFileSnapshot(join(import.meta.dir, "snapshots", `${name}.txt`));
    },
  };
}
